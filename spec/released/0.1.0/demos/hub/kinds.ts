import type { ObjectOf } from 'rxkube';
import { customKind, listMap } from 'rxkube/crd';
import { z } from 'zod';

const placement = z.object({
  spoke: z.string().describe("The cluster's name."),
  state: z.enum(['Pending', 'Synced', 'Failed', 'Removing']),
  observedGeneration: z.int().optional().describe('The generation that the state is about.'),
  message: z.string().optional().describe('Why it failed.'),
});

export const SharedConfig = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'SharedConfig',
  plural: 'sharedconfigs',
  namespaced: true,
  description: 'Becomes a ConfigMap of the same namespace and name in each cluster that it selects.',
  spec: z.object({
    clusters: z.string().describe("A selector of clusters' labels, as kubectl takes it. An empty one selects all."),
    data: z.record(z.string(), z.string()).describe("The ConfigMap's data."),
  }),
  status: z.object({
    placements: z.array(placement).check(listMap('spoke')).optional().describe('The spokes that may hold a copy.'),
  }),
  columns: [{ name: 'Clusters', jsonPath: '.spec.clusters' }],
});
export type SharedConfig = ObjectOf<typeof SharedConfig>;
export type Placement = z.infer<typeof placement>;

/** The field manager, which also marks the copies. */
export const MANAGER = 'shared-config';
/** Holds a SharedConfig until it has no placement left. */
export const FINALIZER = 'demo.rxkube.example.com/copies';
