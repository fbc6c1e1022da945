import {
  AsyncSubject,
  catchError,
  concatAll,
  defer,
  from,
  isObservable,
  map,
  of,
  startWith,
  type Observable,
} from 'rxjs';
import type { Pod } from '../../kinds/workloads.js';
import { ApiError } from '../../model/errors/apiError.js';
import { messageOf } from '../../model/errors/errors.js';
import { deepFreeze } from '../../model/json.js';
import { aNumber, aString, checkOptions } from '../../model/options.js';
import type { ApiReply, StreamFrame } from '../../model/transport.js';
import { podReadOf } from './admission/command.js';
import type { ContainerHandlers } from './containerHandlers.js';
import { logFrames } from './logFrames.js';
import type { MemoryServer } from './memoryServer.js';
import { badRequest, notModelled, Refusal } from './refusal.js';
import type { RoutedRequest } from './routing.js';

type Frames = Observable<StreamFrame>;

/**
 * Answers a request for a log or a command, as the API server and a kubelet do together. A command has started when this
 * returns. The body of a success is for {@link framesOf}.
 */
export function answerStream(server: MemoryServer, handlers: ContainerHandlers, request: RoutedRequest): ApiReply {
  const { name, command, query = {} } = request;
  const verdict = request.conclusion?.();
  if (verdict && verdict.code >= 400) return verdict;
  const found = server.handle(podReadOf(request));
  if (found.code !== 200) return found;
  const pod = deepFreeze(found.body as Pod);
  try {
    const container = containerOf(pod, query.container);
    const { logs, exec } = handlers;
    // Nothing schedules a pod in memory, so a handler stands in for the node too.
    if (command && exec) {
      const stdin = Buffer.from(request.stream?.stdin ?? []).toString();
      return { code: 101, body: started(() => exec(pod, command, { container, stdin })) };
    }
    if (!command && logs) {
      const frames$ = awaited(() => logs(pod, { container, previous: query.previous === 'true' })).pipe(
        map((log) => logFrames(log, pod, request)),
        catchError((error: unknown) => of(framesOf(replyTo(error)))),
        concatAll(),
      );
      return { code: 200, body: frames$ };
    }
    if (pod.spec?.nodeName)
      throw notModelled(`containers, unless it is given the option "${command ? 'exec' : 'logs'}"`);
    if (command) throw badRequest(`pod ${name} does not have a host assigned`);
    return { code: 204, body: of({ type: 'OPENED', code: 204 }) };
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

/** What comes over the connection that got `reply`. */
export function framesOf(reply: ApiReply): Frames {
  return isObservable(reply.body) ? (reply.body as Frames) : of({ type: 'REFUSED', reply });
}

function containerOf({ metadata, spec }: Pod, asked: string | undefined): string {
  // A real pod has a container, but a test's fixture may leave it out.
  if (!spec?.containers?.length) return asked ?? '';
  const { containers, initContainers = [], ephemeralContainers = [] } = spec;
  const names = [...initContainers, ...containers, ...ephemeralContainers].map(({ name }) => name);
  if (asked && !names.includes(asked)) throw badRequest(`container ${asked} is not valid for pod ${metadata.name}`);
  if (asked || containers.length === 1) return asked || containers[0]!.name;
  throw badRequest(`a container name must be specified for pod ${metadata.name}, choose one of: [${names.join(' ')}]`);
}

/** Runs a command at once, and to its end, whether or not its caller stays. */
function started(run: () => ReturnType<NonNullable<ContainerHandlers['exec']>>): Frames {
  const ending = new AsyncSubject<StreamFrame[]>();
  awaited(run)
    .pipe(
      map((result): StreamFrame[] => {
        const rules = { code: aNumber(Number.isInteger, 'a whole number'), stdout: aString, stderr: aString };
        checkOptions('The result of the handler "exec"', result ?? {}, rules);
        const { code = 0, stdout = '', stderr = '' } = result ?? {};
        const details = { causes: [{ reason: 'ExitCode', message: String(code) }] };
        const failure = { status: 'Failure', reason: 'NonZeroExitCode', details };
        return [
          { type: 'STDOUT', bytes: Buffer.from(stdout) },
          { type: 'STDERR', bytes: Buffer.from(stderr) },
          { type: 'STATUS', status: code === 0 ? { status: 'Success' } : failure },
        ];
      }),
      catchError((error: unknown) => of<StreamFrame[]>([{ type: 'STATUS', status: replyTo(error).body }])),
    )
    .subscribe(ending);
  return ending.pipe(concatAll(), startWith({ type: 'OPENED', code: 101 } as const));
}

/** The value of `work` or of its Promise. A plain value comes at once, so it needs no turn of the event loop. */
function awaited<T>(work: () => T | PromiseLike<T>): Observable<T> {
  return defer(() => {
    const result = work();
    return typeof (result as Partial<PromiseLike<T>> | undefined)?.then === 'function'
      ? from(result as PromiseLike<T>)
      : of(result as T);
  });
}

function replyTo(error: unknown): ApiReply {
  if (!(error instanceof ApiError))
    return new Refusal(500, { reason: 'InternalError', message: messageOf(error) }).reply;
  return new Refusal(error.code, { message: error.message, ...error.status, reason: error.reason }).reply;
}
