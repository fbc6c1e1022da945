import { of } from 'rxjs';
import { isNotFound, type Cluster } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import type { Demo, DemoOptions } from '../demo.js';
import { onStage, waitFor, type Stage } from '../stage.js';
import { SharedConfig, type Placement } from './kinds.js';
import { hubOperator } from './operator.js';
import { placementOf } from './placements.js';
import { inNamespace, spokesOf, type Spoke } from './spokes.js';

export const summary = 'A hub copies a config to two spokes, while one of them fails and comes back';
export const flags: Demo['flags'] = ['spoke'];

export async function run(options: DemoOptions): Promise<void> {
  const { prod, staging } = spokesOf(options);
  const spokes = [prod.cluster, staging.cluster];
  await onStage(options, [SharedConfig], ({ cluster: hub, namespace }) =>
    inNamespace(options, spokes, namespace, async () => {
      const operator = hubOperator(hub, of(spokes), { namespace }).subscribe({
        error: (error: unknown) => options.say(`The operator stopped: ${error}`),
      });
      try {
        await story(options, { cluster: hub, namespace }, prod, staging);
      } finally {
        operator.unsubscribe();
        await release(hub, namespace).catch((error: unknown) => options.say(`Could not clean up: ${error}`));
      }
    }),
  );
}

async function story(
  { say, signal }: DemoOptions,
  { cluster: hub, namespace }: Stage,
  { cluster: prod }: Spoke,
  { cluster: staging, sabotage }: Spoke,
): Promise<void> {
  const banner = { namespace, name: 'banner' };
  const configs$ = hub.reflect(SharedConfig, { namespace });
  const change = (spec: Partial<SharedConfig['spec']>) => hub.patch(SharedConfig, banner, { spec });

  /** Waits until the hub shows `state` for this generation, or no placement, and tells what the spoke holds. */
  async function reaches(spoke: Cluster, config: SharedConfig, state?: Placement['state']): Promise<void> {
    const { generation } = config.metadata;
    await waitFor(
      configs$,
      (configs) => {
        const placement = placementOf(configs.get(config), spoke);
        return state ? placement?.state === state && placement.observedGeneration === generation : !placement;
      },
      signal,
    );
    const shown = state ? `${state} at generation ${generation}` : 'no placement';
    if (state === 'Failed') return say(`   ${spoke.name}: ${shown}`);
    const copy = await spoke.get(ConfigMap, banner, { signal });
    say(`   ${spoke.name}: ${shown}, ${copy ? `and its copy says "${copy.data?.['text']}"` : 'and no copy'}`);
  }

  say(`That is the hub. Its spokes are ${prod.name} (env=prod) and ${staging.name} (env=staging).`);
  say('1. Create the config "banner" in the hub, for the clusters with env=staging.');
  const created = await hub.create(SharedConfig, {
    metadata: banner,
    spec: { clusters: 'env=staging', data: { text: 'Hello' } },
  });
  await reaches(prod, created);
  await reaches(staging, created, 'Synced');

  say('2. Select env=prod too.');
  const widened = await change({ clusters: 'env in (prod, staging)' });
  await reaches(prod, widened, 'Synced');
  await reaches(staging, widened, 'Synced');

  say(`3. Edit the copy on ${prod.name} by hand, to say "Oops". It is repaired.`);
  await prod.patch(ConfigMap, banner, { data: { text: 'Oops' } });
  const copies$ = prod.reflect(ConfigMap, { namespace });
  await waitFor(copies$, (copies) => copies.get(banner)?.data?.['text'] === 'Hello', signal);
  await reaches(prod, widened, 'Synced');

  say(`4. Break ${staging.name}, and change the text. ${prod.name} does not wait for it.`);
  const mend = await sabotage(banner);
  const changed = await change({ data: { text: 'Sale' } });
  await reaches(prod, changed, 'Synced');
  await reaches(staging, changed, 'Failed');

  say(`5. Mend ${staging.name}. It catches up by itself.`);
  await mend();
  await reaches(staging, changed, 'Synced');

  say(`6. Select env=prod alone. The copy is removed from ${staging.name}.`);
  const narrowed = await change({ clusters: 'env=prod' });
  await reaches(prod, narrowed, 'Synced');
  await reaches(staging, narrowed);

  say('7. Delete the config. Its finalizer holds it until the last copy is gone.');
  await hub.delete(SharedConfig, banner);
  await waitFor(configs$, (configs) => !configs.has(banner), signal);
  await reaches(prod, narrowed);
}

/** A story that is cut short leaves a finalizer and no operator, and the namespace could then never be deleted. */
async function release(hub: Cluster, namespace: string): Promise<void> {
  for (const config of await hub.list(SharedConfig, { namespace })) {
    await hub.patch(SharedConfig, config, { metadata: { finalizers: null } }).catch((error: unknown) => {
      if (!isNotFound(error)) throw error;
    });
  }
}
