import { of, type Observable } from 'rxjs';
import { debounceByKey, reconcile, requeueAfter, type Outcome, type Trigger } from 'rxkube';

declare const triggers: Observable<Trigger>;
declare const jobs: Observable<{ id: number }>;

export const values: Observable<Outcome<Trigger, string>> = triggers.pipe(
  debounceByKey(50),
  reconcile(async (ref, { stores }) => (stores.size > 1 ? requeueAfter(5) : of(ref.name)), { stores: { size: of(1) } }),
);

export const ownKey: Observable<Outcome<{ id: number }, number>> = jobs.pipe(
  debounceByKey(50, { key: (job) => job.id }),
  reconcile((job) => job.id, { key: (job) => job.id }),
);

// @ts-expect-error a value that is no Ref needs `key`
jobs.pipe(debounceByKey(50));
// @ts-expect-error a value that is no Ref needs `key`
jobs.pipe(reconcile(() => undefined));
// @ts-expect-error there is no such store
triggers.pipe(reconcile((_, { stores }) => stores.pods, { stores: { size: of(1) } }));
