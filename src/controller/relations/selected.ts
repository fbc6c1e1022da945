import type { Cluster } from '../../cluster/cluster.js';
import type { Watched } from '../../cluster/watch/watchOptions.js';
import { messageOf, TerminalError } from '../../model/errors/errors.js';
import { isRecord } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import { describeObject, type KubeObject, type Labels } from '../../model/object.js';
import { matcherOf, selectorText, type Selector } from '../../model/selectors/labelSelector.js';
import { relationOf, type Relation, type RelationOptions } from './relation.js';

/** `text` is the selector in its one spelling, or `null` when it selects nothing. */
type Selection =
  | { readonly text: string | null; readonly matches: (labels: Labels | undefined) => boolean }
  | { readonly text?: undefined; readonly error: unknown };

/**
 * The objects of `kind` whose labels the primary selects, sorted by key. They are in the primary's namespace, unless
 * either kind is cluster-scoped. When one is relabelled, the primaries that it leaves and joins both run.
 *
 * ```ts
 * related: { pods: selected(cluster, Pod, (group) => group.spec.selector) }
 * ```
 *
 * `undefined`, `{}` and `''` select nothing, as in a Service, and `{ matchLabels: {} }` selects everything. With a
 * malformed selector, reading the list in that primary's run throws a `TerminalError`; other primaries go on.
 */
export function selected<
  P extends KubeObject,
  O extends KubeObject,
  R extends object = never,
  M extends boolean = false,
>(
  cluster: Cluster,
  kind: Kind<O>,
  toSelector: (primary: P) => Selector | undefined,
  options?: RelationOptions<NoInfer<O>, R, M>,
): Relation<P, NoInfer<Watched<O, R, M>>> {
  // Each change of another object is tried against every primary of its namespace, so a selector is read only once.
  const selections = new WeakMap<KubeObject, Selection>();

  function selectionOf(primary: KubeObject): Selection {
    let selection = selections.get(primary);
    if (!selection) selections.set(primary, (selection = read(() => toSelector(primary as P))));
    return selection;
  }

  return relationOf('selected', { cluster, kind, callback: toSelector, options }, ({ primaryKind }) => {
    const scopeOf = ({ metadata }: KubeObject) =>
      kind.namespaced && primaryKind.namespaced ? { namespace: metadata.namespace } : {};
    return {
      aimOf: (primary) => selectionOf(primary).text,
      primariesOf: (other, primaries) =>
        primaries.list(scopeOf(other)).filter((primary) => {
          const selection = selectionOf(primary);
          return 'matches' in selection && selection.matches(other.metadata.labels);
        }),
      othersOf: (primary, others) => {
        const selection = selectionOf(primary);
        if ('matches' in selection)
          return others.list(scopeOf(primary)).filter(({ metadata }) => selection.matches(metadata.labels));
        const cause = selection.error;
        throw new TerminalError(`${describeObject(primary)} has no valid selector: ${messageOf(cause)}`, { cause });
      },
    };
  });
}

function read(toSelector: () => Selector | undefined): Selection {
  try {
    const selector = toSelector() ?? {};
    const isEmpty = isRecord(selector)
      ? Object.values(selector).every((part) => part == null)
      : String(selector).trim() === '';
    return isEmpty
      ? { text: null, matches: () => false }
      : { text: selectorText(selector), matches: matcherOf(selector) };
  } catch (error) {
    return { error };
  }
}
