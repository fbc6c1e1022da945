import { NEVER } from 'rxjs';
import type { Cluster } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { simulate, SimulationError, type FailureReason } from 'rxkube/testing';

// The names of the clusters and the type of the fakes reach every callback, in whatever order the options come.
void simulate({
  operator: ({ clusters: { hub, east }, fakes }) => {
    [hub, east] satisfies Cluster[];
    fakes.buckets.add('a');
    return hub.watch(ConfigMap);
  },
  async workload({ clusters, rest, sleep }) {
    // @ts-expect-error There is no such cluster.
    void clusters.west;
    await Promise.all([rest(), sleep(5)]);
  },
  invariant({ cluster, fakes }) {
    cluster.get(ConfigMap, { name: 'a' })?.data?.['key'] satisfies string | undefined;
    // @ts-expect-error A check cannot write.
    void cluster.create;
    // @ts-expect-error The fakes have no such field.
    void fakes.queues;
  },
  clusters: { hub: {}, east: { labels: { region: 'east' } } },
  fakes: () => ({ buckets: new Set<string>() }),
});

void simulate({
  // @ts-expect-error An operator is a stream.
  operator: async () => NEVER,
  // @ts-expect-error A random value needs its path.
  random: [{ kind: Secret }],
  ignore: [{ kind: Secret }],
  // @ts-expect-error There is no such fault.
  faults: { earthquake: false },
});

// A check gives a boolean or nothing. One that gives either would pass when the object is missing.
const operator = () => NEVER;
const ref = { namespace: 'default', name: 'a' };
void simulate({ operator, invariant: ({ cluster }) => cluster.list(Secret).length === 0, always: () => {} });
void simulate({ operator, invariant: async ({ cluster }) => cluster.get(Secret, ref)?.immutable === true });
void simulate({ operator, invariant: async () => {} });
// @ts-expect-error It may be undefined.
void simulate({ operator, invariant: ({ cluster }) => cluster.get(Secret, ref)?.immutable });
// @ts-expect-error It may be undefined.
void simulate({ operator, invariant: async ({ cluster }) => cluster.get(Secret, ref)?.immutable });
// @ts-expect-error It may be undefined.
void simulate({ operator, always: ({ cluster }) => cluster.get(Secret, ref)?.immutable });

declare const error: unknown;
if (error instanceof SimulationError) error.reason satisfies FailureReason;
