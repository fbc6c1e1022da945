import * as z from 'zod';
import { customKind, listMap, versionOf } from 'rxkube/crd';

/**
 * A kind in two versions. v2 renames `copies` to `replicas`. Only v1 has `legacy`, and only v2 has `zone`, a target's
 * `region` and the status's `phase`. `V1` and `V2` store v1; `Stored2` and `Old1` are the same versions, storing v2.
 */
export function backupsIn(group: string, { breaks = (_: any): boolean => false } = {}) {
  const names = { group, kind: 'Backup', plural: 'backups', namespaced: true } as const;
  const shared = { note: z.string().optional(), data: z.unknown().optional() };
  const target = z.object({ name: z.string(), path: z.string().optional() });
  const status = z.object({ count: z.int().optional(), selector: z.string().optional() });
  const v1 = {
    version: 'v1',
    spec: z.object({
      ...shared,
      copies: z.int().optional(),
      legacy: z.string().optional(),
      targets: z.array(target).check(listMap('name')).optional(),
    }),
    status,
  };
  const v2 = {
    version: 'v2',
    spec: z.object({
      ...shared,
      replicas: z.int().optional(),
      zone: z.string().optional(),
      extra: z.unknown().optional(),
      targets: z
        .array(target.extend({ region: z.string().optional() }))
        .check(listMap('name'))
        .optional(),
    }),
    status: status.extend({ phase: z.string().optional() }),
  };
  const renaming = (from: string, to: string) => (backup: any) => {
    if (breaks(backup)) throw new Error('this one is broken');
    return { ...backup, spec: { ...backup.spec, [to]: backup.spec?.[from] } };
  };
  const [up, down] = [renaming('copies', 'replicas'), renaming('replicas', 'copies')];
  const V1 = customKind({ ...names, ...v1 });
  const Stored2 = customKind({ ...names, ...v2 });
  return {
    V1,
    V2: versionOf(V1, { ...v2, toStored: down, fromStored: up }),
    V3: versionOf(V1, {
      version: 'v3',
      spec: z.object({ size: z.int().default(1), tier: z.string().optional() }),
      status,
      scale: { spec: 'size', status: 'count', selector: 'selector' },
      columns: [{ name: 'Size', jsonPath: '.spec.size' }],
      deprecated: 'v3 was a mistake',
      toStored: renaming('size', 'copies'),
      fromStored: renaming('copies', 'size'),
    }),
    Stored2,
    Old1: versionOf(Stored2, { ...v1, toStored: up, fromStored: down }),
  };
}
