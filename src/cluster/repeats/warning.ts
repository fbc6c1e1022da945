import type { Logger } from '../../model/logger.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import type { IdentifiedWrite } from './writeIdentity.js';
import { otherManagersOf } from './writtenFields.js';

/** A write that is being delayed. */
export interface Fight {
  readonly cluster: string;
  readonly write: IdentifiedWrite;
  /** Its own field manager. */
  readonly own: string;
  readonly delay: number;
  /** The object as it is now that the write was undone; `undefined` when it could not be read. */
  readonly seen: { readonly live: KubeObject | undefined } | undefined;
}

/** The written kind. A request that was made with a path knows only its plural. */
export function kindOf({ request, kind }: IdentifiedWrite): { readonly apiVersion: string; readonly kind: string } {
  return { apiVersion: kind.apiVersion, kind: request.kind?.kind ?? kind.plural };
}

/** Names the object and the other field manager, and never shows what is written. */
export function warnOfRepeats(logger: Logger, { cluster, write, own, delay, seen }: Fight): void {
  const object = describeObject({ ...kindOf(write), metadata: write });
  const part = write.subresource ? `the ${write.subresource} of ${object}` : object;
  const { rivals = [], others = [] } = seen?.live ? otherManagersOf(write, seen.live, own) : {};
  logger.warn(
    { cluster, object, verb: write.request.verb, otherManagers: rivals.length > 0 ? rivals : others, delay },
    `the same write to ${part} is repeated again and again, so it is delayed: ${causeOf(seen, own, rivals, others)}`,
  );
}

function causeOf(seen: Fight['seen'], own: string, rivals: readonly string[], others: readonly string[]): string {
  const quoted = (names: readonly string[]) => names.map((name) => JSON.stringify(name)).join(' and ');
  if (!seen) return 'the object could not be listed, to find who undoes it';
  if (!seen.live) return 'something deletes the object';
  if (rivals.length > 1) return `field managers ${quoted(rivals)} write it too`;
  if (rivals.length > 0) return `field manager ${quoted(rivals)} writes it too`;
  if (!seen.live.metadata.managedFields?.length) return 'the object has no managedFields, to show who undoes it';
  // Removing a field leaves no trace in `managedFields`.
  const suspects = others.length > 0 ? `; the object's other field managers are ${quoted(others)}` : '';
  const causes = `one removes them, another program writes as ${quoted([own])} too, or this operator undoes its own write`;
  return `no other field manager wrote these fields last, so ${causes}${suspects}`;
}
