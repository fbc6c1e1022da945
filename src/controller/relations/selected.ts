import type { Cluster } from '../../cluster/cluster.js';
import type { Namespaces } from '../../cluster/watch/namespaces.js';
import type { Watched } from '../../cluster/watch/watchOptions.js';
import { messageOf, TerminalError } from '../../model/errors/errors.js';
import { isRecord } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { keyOf, refOf, type Ref } from '../../model/ref.js';
import { requirementsOf, requirementsText, type Selector } from '../../model/selectors/labelSelector.js';
import type { Requirement } from '../../model/selectors/labelSyntax.js';
import { SelectorIndex } from '../../model/selectors/selectorIndex.js';
import { byKey } from '../../store/bucket.js';
import { lazyChangesBetween } from '../../store/changesBetween.js';
import { snapshotOf } from '../../store/snapshotOf.js';
import type { Snapshot } from '../../store/snapshot.js';
import { TrieSnapshot } from '../../store/trieSnapshot.js';
import { relationOf, type PrimaryFinder, type Relation, type RelationOptions } from './relation.js';

/** `text` is the selector in its one spelling, `null` when it selects nothing, and `undefined` when it is malformed. */
type Selection =
  | { readonly text: string; readonly selector: Selector; readonly requirements: readonly Requirement[] }
  | { readonly text: null }
  | { readonly text: undefined; readonly error: unknown };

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
  options?: RelationOptions<NoInfer<O>, R, M, Namespaces>,
): Relation<P, NoInfer<Watched<O, R, M>>> {
  const selections = new WeakMap<KubeObject, Selection>();

  function selectionOf(primary: KubeObject): Selection {
    let selection = selections.get(primary);
    if (!selection) selections.set(primary, (selection = read(() => toSelector(primary as P))));
    return selection;
  }

  return relationOf('selected', { cluster, kind, callback: toSelector, options }, ({ primaryKind }) => {
    const scope = kind.namespaced && primaryKind.namespaced ? 'namespace' : 'store';
    const namespaceOf = ({ metadata }: KubeObject) => (scope === 'namespace' ? metadata.namespace : undefined);
    return {
      aimOf: (primary) => selectionOf(primary).text,
      newFinder: () => selectorFinder(selectionOf, (object) => namespaceOf(object) ?? ''),
      prepare: (others) => TrieSnapshot.indexLabels(others, scope),
      unlistedFor: (primary, coverage) => {
        const namespace = namespaceOf(primary);
        if (!namespace) return coverage.namespaces('pending')[0];
        return coverage.stateOf(namespace) === 'listed' ? undefined : namespace;
      },
      othersOf: (primary, others) => {
        const selection = selectionOf(primary);
        if (selection.text === null) return [];
        if (selection.text !== undefined)
          return others.list({ namespace: namespaceOf(primary), labelSelector: selection.selector });
        const cause = selection.error;
        throw new TerminalError(`${describeObject(primary)} has no valid selector: ${messageOf(cause)}`, { cause });
      },
    };
  });
}

function selectorFinder(
  selectionOf: (primary: KubeObject) => Selection,
  scopeOf: (object: KubeObject) => string,
): PrimaryFinder {
  const index = new SelectorIndex<{ readonly key: string; readonly ref: Ref }>();
  let indexed: Snapshot<KubeObject> = snapshotOf([]);
  return {
    *follow(primaries) {
      for (const { before, after } of lazyChangesBetween(indexed, primaries)) {
        const key = keyOf(after ?? before);
        const selection = after && selectionOf(after);
        if (selection?.text == null) index.delete(key);
        else index.set(key, scopeOf(after!), selection.requirements, { key, ref: refOf(after!) });
        yield undefined;
      }
      indexed = primaries;
    },
    search() {
      const matching = index.search();
      return function* ({ before, after }) {
        const isRelabelled = !before || before.metadata.labels !== after?.metadata.labels;
        for (const other of isRelabelled ? [before, after] : [after]) {
          const found = [];
          for (const match of other ? matching(scopeOf(other), other.metadata.labels) : []) {
            if (match) found.push(match);
            yield undefined;
          }
          for (const { ref } of found.sort(byKey)) yield ref;
        }
      };
    },
  };
}

function read(toSelector: () => Selector | undefined): Selection {
  try {
    const selector = toSelector() ?? {};
    const isEmpty = isRecord(selector)
      ? Object.values(selector).every((part) => part == null)
      : String(selector).trim() === '';
    if (isEmpty) return { text: null };
    const requirements = requirementsOf(selector);
    return { text: requirementsText(requirements), selector, requirements };
  } catch (error) {
    return { text: undefined, error };
  }
}
