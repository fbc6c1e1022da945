import { isSecret } from '../../../apply/children/secretData.js';
import { deepEqual, isRecord } from '../../../model/json.js';
import { MANIFEST_HASH_ANNOTATION } from '../../../model/markKeys.js';
import { describeObject, type KubeObject } from '../../../model/object.js';
import type { World } from '../run/world.js';
import type { SimulationOptions } from '../simulationOptions.js';
import { contentOf, describePath, differencesOf, pathsIn, rewrite, type FieldMismatch } from './fields.js';
import { maskOf, numbered } from './masks.js';
import { decoded, randomValuesIn, spellingsOf } from './randomValues.js';

/** All clusters' objects by title, in a form in which two runs that did the same are equal. */
export type WorldState = ReadonlyMap<string, KubeObject>;

const LONGEST_VALUE = 120;

/** The state of `world` now. `everyRandom` has the random values so far. */
export function stateOf(
  world: World,
  everyRandom: ReadonlySet<string>,
  { random = [], ignore = [] }: Pick<SimulationOptions, 'random' | 'ignore'>,
): WorldState {
  const all = world.names.flatMap((cluster) => world.objectsOf(cluster).map((object) => ({ cluster, object })));
  const liveRandom = all.flatMap(({ object }) =>
    [...randomValuesIn(object, random).values()].flatMap((value) => spellingsOf(object, value)),
  );
  const mask = maskOf({
    everyObject: world.everyObject,
    liveUids: new Set(all.map(({ object }) => object.metadata.uid)),
    everyRandom: new Set([...everyRandom, ...liveRandom]),
    liveRandom: new Set(liveRandom),
    now: world.clock.now,
  });

  const entries = all.flatMap(({ cluster, object }) => {
    const content = contentOf(object, ignore);
    if (!content) return [];
    const masked = mask(comparable(object, content, pathsIn(object, random))) as KubeObject;
    return [[`${world.prefixOf(cluster)}${mask(describeObject(object)) as string}`, masked] as const];
  });
  return new Map(numbered(entries));
}

/** `content`, without those traces of `object`'s history that only their place gives away. */
function comparable(object: KubeObject, content: unknown, randomPaths: readonly (readonly string[])[]): unknown {
  const replace = (path: readonly string[], replacement: (leaf: unknown) => unknown): void => {
    content = rewrite(content, path, replacement);
  };
  const { generation, annotations } = object.metadata;
  // The hash covers the owner's uid, and the fields that it stands for are compared anyway.
  if (annotations) replace(['metadata', 'annotations', MANIFEST_HASH_ANNOTATION], () => undefined);
  // How many generations there were depends on which states the operator happened to see.
  const age = (observed: unknown): string => (observed === generation ? '<current>' : '<earlier>');
  if ('status' in object) {
    replace(['status', 'observedGeneration'], age);
    replace(['status', 'conditions', '*', 'observedGeneration'], age);
  }
  if (isSecret(object)) replace(['data'], (value) => decoded(String(value)));
  for (const path of randomPaths) replace(path, () => '<random>');
  return content;
}

/** One place at which two states differ. With an empty path, one of them lacks the object. */
export interface Difference extends FieldMismatch {
  readonly title: string;
  readonly inSecret: boolean;
}

/** Where `actual`, which is each difference's `a`, differs from `expected`. */
export function differencesBetween(actual: WorldState, expected: WorldState): Difference[] {
  return [...new Set([...actual.keys(), ...expected.keys()])].sort().flatMap((title) => {
    const [a, b] = [actual.get(title), expected.get(title)];
    if (deepEqual(a, b)) return [];
    return [...differencesOf(a, b)].map((found) => ({ ...found, title, inSecret: isSecret((a ?? b)!) }));
  });
}

/** A line for each difference. `otherwise` says where the expected state is from. */
export function describeDifferences(differences: readonly Difference[], otherwise: string): string[] {
  return differences.map((difference) => {
    const { title, path, a } = difference;
    if (path.length > 0) return `${title}: ${describe(difference, otherwise)}`;
    return a ? `${title} exists, but does not ${otherwise}` : `${title} is missing, but exists ${otherwise}`;
  });
}

function describe({ path, a, b, inSecret }: Difference, otherwise: string): string {
  // `kubectl apply` copies a Secret's data into an annotation.
  const hidden = inSecret && (path[0] === 'data' || path[1] === 'annotations');
  if (hidden && a !== undefined && b !== undefined) return `${describePath(path)} is not what it is ${otherwise}`;
  const show = (value: unknown): string => {
    if (value === undefined) return 'absent';
    if (hidden) return isRecord(value) ? `{${Object.keys(value).join(', ')}}` : 'set';
    const text = JSON.stringify(value);
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
  };
  return `${describePath(path)} is ${show(a)}, but ${show(b)} ${otherwise}`;
}
