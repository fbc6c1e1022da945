import * as z from 'zod';
import { customKind, versionOf } from 'rxkube/crd';

/** The names that a release gives the new field in v1 and in v2. */
interface Names {
  v1?: string;
  v2?: string;
}

/** One release of a kind whose v2 renames `replicas` and `disk`. The new field is in the spec, the disk and each node. */
export function releaseOf(group: string, style: 'spread' | 'rebuild', names: Names = {}) {
  const specOf = (count: string, disk: string, name?: string) => {
    const added = name ? { [name]: z.string().optional() } : {};
    return z.object({
      [count]: z.int().optional(),
      [disk]: z.object({ gb: z.int(), ...added }).optional(),
      nodes: z.array(z.object({ name: z.string(), ...added })).optional(),
      ...added,
    });
  };
  const converter = ([count, disk, from]: any[], [newCount, newDisk, to]: any[]) => {
    const part = (it, fields) =>
      it && { ...(style === 'spread' && it), ...fields(it), ...(from && to && { [to]: it[from] }) };
    return (pool) => ({
      ...pool,
      spec: part(pool.spec, (spec) => ({
        [newCount]: spec[count],
        [newDisk]: part(spec[disk], ({ gb }) => ({ gb })),
        nodes: spec.nodes?.map((node) => part(node, ({ name }) => ({ name }))),
      })),
    });
  };
  const one = ['replicas', 'disk', names.v1] as [string, string, string?];
  const two = ['size', 'volume', names.v2] as [string, string, string?];
  const V1 = customKind({
    group,
    version: 'v1',
    kind: 'Pool',
    plural: 'pools',
    namespaced: true,
    spec: specOf(...one),
  });
  const V2 = versionOf(V1, {
    version: 'v2',
    spec: specOf(...two),
    toStored: converter(two, one),
    fromStored: converter(one, two),
  });
  return [V1, V2];
}
