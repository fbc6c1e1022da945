// Puts recorded objects into a real API server, which gives each a new uid whatever it is told.
import { createHash } from 'node:crypto';
import { expect } from '@jest/globals';
import { first, firstValueFrom } from 'rxjs';
import type { Cluster, Kind } from 'rxkube';
import { CustomResourceDefinition } from 'rxkube/kinds';
import type { Release } from './releases.js';
import { HASH, kindsOf, objectsOf, titleOf, type StoredObject } from './stored.js';

/** These stay from one test to the next. No controller runs that could delete a Namespace. */
const LASTING = ['CustomResourceDefinition', 'Namespace'];

const kindOf = (release: Release, object: StoredObject) =>
  kindsOf(release).find(({ kind }) => kind === object.kind) as Kind<StoredObject>;

async function clear(release: Release, cluster: Cluster): Promise<void> {
  const kinds = kindsOf(release).filter(({ kind }) => !LASTING.includes(kind));
  for (const object of await objectsOf(release, cluster, kinds)) {
    const kind = kindOf(release, object);
    if (object.metadata.finalizers) await cluster.patch(kind, object, { metadata: { finalizers: null } });
    await cluster.delete(kind, object);
  }
}

/**
 * Makes `cluster` hold `objects`, which list owners before their children, and nothing that an earlier test has left.
 * Each mention of an old uid becomes the new one.
 */
export async function restore(release: Release, cluster: Cluster, objects: readonly StoredObject[]): Promise<void> {
  // Before the first test there is nothing to clear, and the custom kinds cannot be listed.
  if ((await cluster.list(CustomResourceDefinition)).length > 0) await clear(release, cluster);
  const uids = new Map<string, string>();
  for (const recorded of objects) {
    const kind = kindOf(release, recorded);
    const text = JSON.stringify(recorded).replace(/[0-9a-f-]{36}/g, (uid) => uids.get(uid) ?? uid);
    const object = JSON.parse(text);
    if (recorded.metadata.annotations?.[HASH]) {
      expect(hashOf(release, recorded)).toBe(recorded.metadata.annotations[HASH]);
      object.metadata.annotations[HASH] = hashOf(release, object);
    }
    const lasting = LASTING.includes(kind.kind) ? await cluster.get(kind, object) : undefined;
    uids.set(recorded.metadata.uid, (lasting ?? (await create(cluster, kind, object))).metadata.uid);
  }
}

async function create(cluster: Cluster, kind: Kind<StoredObject>, object: StoredObject): Promise<StoredObject> {
  const { uid, resourceVersion, managedFields, ...metadata } = object.metadata;
  let created = await cluster.create(kind, { ...object, metadata });
  if (kind.kind === 'CustomResourceDefinition') created = await established(cluster, kind, created);
  else if (object.status?.observedGeneration) await cluster.patchStatus(kind, created, object.status as never);
  // Last, because each of the writes above made this client a field manager.
  const patch = [{ op: 'replace', path: '/metadata/managedFields', value: managedFields }] as const;
  const restored = await cluster.patch(kind, created, patch, { keepManagedFields: true });
  // The server ignores a write that would change only the times of these entries.
  const entriesOf = ({ metadata }: StoredObject) => new Set(metadata.managedFields!.map(({ time, ...entry }) => entry));
  expect(entriesOf(restored)).toEqual(entriesOf(object));
  return restored;
}

async function established(cluster: Cluster, kind: Kind<StoredObject>, crd: StoredObject): Promise<StoredObject> {
  const isEstablished = ({ type, status }: Record<string, string>) => type === 'Established' && status === 'True';
  const all = await firstValueFrom(
    cluster.reflect(kind).pipe(first((crds) => crds.get(crd)?.status?.conditions?.some(isEstablished))),
  );
  return all.get(crd)!;
}

/**
 * The manifest hash of `child`, by the rule of docs/stored-format.md. It covers the owner's uid, so a restored child
 * needs a new one. This uses none of the library's code, and `restore` checks that it gives each recorded hash.
 */
function hashOf({ shops }: Release, child: StoredObject): string {
  const manifests = Object.values(shops.manifests) as unknown as StoredObject[];
  const { stringData, ...manifest } = manifests.find((one) => titleOf(one) === titleOf(child))!;
  const { labels, annotations: { [HASH]: hash, ...annotations } = {}, ownerReferences } = child.metadata;
  const body = {
    ...manifest,
    metadata: { ...manifest.metadata, labels, annotations, ownerReferences },
    ...(child.kind === 'Secret' && { data: Object.keys(child.data).sort() }),
  };
  return createHash('sha256').update(sortedJson(body)).digest('hex').slice(0, 32);
}

function sortedJson(value: any): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`)
    .join()}}`;
}
