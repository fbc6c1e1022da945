// Exhaustive switches. A function here stops compiling when its union gains a case, or loses one.
import type {
  Change,
  Connection,
  ErrorAction,
  JsonPatchOperation,
  KubeObject,
  LeaderState,
  Outcome,
  QueueEvent,
  WatchEvent,
  Workload,
  WorkloadsCondition,
} from 'rxkube';
import type { FailureReason, FaultType, RecordedRequest } from 'rxkube/testing';

export function describeChange(change: Change<KubeObject>): string {
  switch (change.type) {
    case 'added':
    case 'modified':
    case 'deleted':
      return change.type;
  }
}

export function describeWatchEvent(event: WatchEvent<KubeObject>): string {
  switch (event.type) {
    case 'SYNC':
    case 'ADDED':
    case 'MODIFIED':
    case 'DELETED':
      return event.type;
  }
}

export function describeOutcome(outcome: Outcome): string {
  switch (outcome.type) {
    case 'done':
    case 'retrying':
    case 'failed':
    case 'aborted':
      return outcome.type;
  }
}

export function describeQueueEvent(event: QueueEvent): string {
  switch (event.type) {
    case 'queued':
    case 'started':
    case 'finished':
    case 'dropped':
    case 'stopped':
      return event.type;
  }
}

export function describeConnection(connection: Connection): string {
  switch (connection.state) {
    case 'syncing':
    case 'live':
    case 'retrying':
      return connection.state;
  }
}

export function describeLeaderState(state: LeaderState): string {
  switch (state.type) {
    case 'starting':
    case 'standby':
    case 'retrying':
    case 'leading':
    case 'stopped':
      return state.type;
  }
}

export function describeJsonPatchOperation(operation: JsonPatchOperation): string {
  switch (operation.op) {
    case 'add':
    case 'replace':
    case 'test':
    case 'remove':
    case 'move':
    case 'copy':
      return operation.op;
  }
}

export function describeWorkload(workload: Workload): string {
  switch (workload.kind) {
    case 'Deployment':
    case 'StatefulSet':
    case 'DaemonSet':
      return workload.kind;
  }
}

export function describeWorkloadsCondition(condition: WorkloadsCondition): string {
  switch (condition.reason) {
    case 'WorkloadsAvailable':
    case 'WorkloadsUnavailable':
    case 'ProgressDeadlineExceeded':
      return condition.reason;
  }
}

export function describeErrorAction(action: ErrorAction): string {
  switch (action) {
    case 'backoff':
    case 'terminate':
      return action;
  }
}

export function describeRecordedRequest(request: RecordedRequest): string {
  switch (request.verb) {
    case 'get':
    case 'list':
    case 'watch':
    case 'create':
    case 'update':
    case 'patch':
    case 'delete':
      return request.verb;
  }
}

export function describeFailureReason(reason: FailureReason): string {
  switch (reason) {
    case 'differs':
    case 'stale':
    case 'unrepeatable':
    case 'regenerated':
    case 'invariant':
    case 'restless':
    case 'exited':
    case 'workload':
    case 'unsupported':
      return reason;
  }
}

export function describeFaultType(fault: FaultType): string {
  switch (fault) {
    case 'restart':
    case 'crash':
    case 'lostReply':
    case 'refusal':
    case 'downtime':
    case 'brokenWatch':
    case 'lateWatch':
    case 'outage':
    case 'slowNetwork':
      return fault;
  }
}
