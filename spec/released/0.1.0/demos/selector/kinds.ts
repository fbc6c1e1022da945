import type { ObjectOf } from 'rxkube';
import { conditionsSchema, customKind } from 'rxkube/crd';
import { z } from 'zod';

const requirement = z.object({
  key: z.string(),
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
  values: z.array(z.string()).optional(),
});

export const PodGroup = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'PodGroup',
  plural: 'podgroups',
  namespaced: true,
  description: 'Lists the pods of its namespace that its selector matches.',
  spec: z.object({
    selector: z
      .object({
        matchLabels: z.record(z.string(), z.string()).optional(),
        matchExpressions: z.array(requirement).optional(),
      })
      .describe('A label selector. One with neither field selects nothing.'),
  }),
  status: z.object({
    pods: z.array(z.string()).optional().describe('The names of the matching pods, sorted.'),
    conditions: conditionsSchema,
  }),
});
export type PodGroup = ObjectOf<typeof PodGroup>;
