import { defer, of, type Observable } from 'rxjs';
import {
  applyResources,
  controller,
  defineResources,
  deleteResources,
  eventRecorder,
  reconcile,
  requeueAfter,
  updateStatus,
  withFinalizer,
  type Cluster,
  type ControllerOptions,
  type Kind,
  type MetadataOf,
  type Namespaced,
  type Outcome,
  type ReconcileOptions,
  type Requeue,
  type RunInfo,
  type Trigger,
} from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';

type Site = Namespaced<'Site', { spec: { theme: string }; status?: { files?: number } }>;
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only when the value's type is exactly `Wanted`, and so not for `any`. */
declare function exactly<Wanted>(): <Given>(
  value: Given,
  ...proof: Same<Given, Wanted> extends true ? [] : [never]
) => void;

declare const Site: Kind<Site>;
declare const cluster: Cluster;
declare const site: Site;
declare const triggers: Observable<Trigger>;
declare const jobs: Observable<{ id: number }>;
declare function traced<R>(run: RunInfo<unknown>, next: () => R): R;

const givesStrings = exactly<Observable<Outcome<Trigger, string>>>();

// One generic function wraps the runs of both, and their values keep their type.
givesStrings(triggers.pipe(reconcile(async (ref) => ref.name, { around: traced })));
givesStrings(controller(cluster, Site, { name: 'sites', around: traced, reconcile: (site) => site.spec.theme }));
exactly<Observable<Outcome<{ id: number }, number>>>()(
  jobs.pipe(reconcile((job) => of(job.id), { key: (job) => job.id, around: traced })),
);

// An inline one knows the trigger and the result of `next`, wherever it stands among the options.
givesStrings(
  triggers.pipe(
    reconcile(async (ref, { stores }) => ref.name.repeat(stores.size), {
      around: async ({ trigger, attempt }, next) => {
        exactly<Trigger>()(trigger);
        exactly<Promise<string>>()(next());
        return attempt > 3 ? requeueAfter(1_000) : await next();
      },
      stores: { size: of(1) },
    }),
  ),
);
givesStrings(
  controller(cluster, Site, {
    name: 'sites',
    around: ({ name }, next) => (exactly<string>()(name), defer(next)),
    stores: { size: of(1) },
    reconcile: async (site, { stores }) => site.spec.theme.repeat(stores.size),
  }),
);
// So does one that knows nothing of the result.
const timed = async (_: RunInfo, next: () => unknown): Promise<unknown> => await next();
givesStrings(triggers.pipe(reconcile((ref) => ref.name, { around: timed })));
givesStrings(controller(cluster, Site, { name: 'sites', reconcile: () => 'a', around: timed }));

// Options that name no result fit any work.
declare const queueOptions: ReconcileOptions<Trigger>;
declare const siteOptions: ControllerOptions<Site, Record<never, never>, Record<never, never>, string>;
givesStrings(triggers.pipe(reconcile((ref) => ref.name, queueOptions)));
export const widened: ControllerOptions<Site> = siteOptions;

const finalizer = { name: 'example.com/site', cleanUp: () => requeueAfter(5) };
declare const stored: Site | undefined;
declare const slim: MetadataOf<Site> & { theme: string };
declare const map: ConfigMap;

exactly<Promise<string | Requeue | undefined>>()(
  withFinalizer(cluster, Site, stored, { ...finalizer, apply: async (site) => of(site.spec.theme) }),
);
void withFinalizer(cluster, Site, slim, { ...finalizer, apply: (site) => exactly<typeof slim>()(site) });
// @ts-expect-error the object is of another kind
void withFinalizer(cluster, Site, map, { ...finalizer, apply() {} });
// @ts-expect-error `cleanUp` is required
void withFinalizer(cluster, Site, site, { name: 'example.com/site', apply() {} });

const record = eventRecorder(cluster, { name: 'sites' });
exactly<Promise<void>>()(record(site, { reason: 'Published', message: '' }));
// @ts-expect-error an Event is Normal or a Warning
void record(site, { type: 'Error', reason: 'Failed', message: '' });

const resources = defineResources(Site, { pages: ConfigMap });
const prepared = resources.prepare(site, { pages: [] });
const dry = { fieldManager: 'sites', dryRun: true };

void applyResources(cluster, prepared, dry).then((applied) => updateStatus(cluster, applied, () => ({}), dry));
void deleteResources(cluster, resources, site, dry);
controller(cluster, Site, { name: 'sites', reconcile: (_, { apply }) => apply(prepared, { dryRun: true }) });
// @ts-expect-error `dryRun` is true or false
void applyResources(cluster, prepared, { ...dry, dryRun: 'All' });
