import { controller, isAlreadyExists, requeueAfter, type Cluster } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import type { SimulationOptions } from 'rxkube/testing';
import { App, at, createShop } from './scene.js';

/** The number of the slot that it is now. */
export const slotOf = (period: number): number => Math.floor(Date.now() / period);

export const untilNextSlot = (period: number) => requeueAfter(period - (Date.now() % period));

/** Creates a ConfigMap, unless it exists. */
export const ensure = (cluster: Cluster, name: string) =>
  cluster
    .create(ConfigMap, { metadata: at(name) })
    .catch((error: unknown) => isAlreadyExists(error) || Promise.reject(error));

/** An operator that does `work` for each App whose size is not 0. */
export const operatorOf =
  (work: (cluster: Cluster, app: App) => Promise<unknown>): SimulationOptions['operator'] =>
  ({ cluster }) =>
    controller(cluster, App, {
      name: 'clock',
      reconcile: (app) => (app.spec.size > 0 ? work(cluster, app) : undefined),
    });

/** A correct operator, which makes a ConfigMap for each slot that it meets. */
export const scheduleOf = (period: number, nameOf = (slot: number) => `run-${slot}`) =>
  operatorOf(async (cluster) => {
    const slot = slotOf(period);
    await ensure(cluster, nameOf(slot));
    return requeueAfter(Math.max(0, (slot + 1) * period - Date.now()));
  });

/** A workload that creates an App, and suspends it after `duration`. */
export const suspendAfter =
  (duration: number): SimulationOptions['workload'] =>
  async ({ cluster, sleep }) => {
    const app = await createShop({ cluster });
    await sleep(duration);
    await cluster.patch(App, at(app.metadata.name), { spec: { size: 0 } });
  };

/** A workload that creates an App, rests, lets `duration` pass, and leaves the App as it is. */
export const leaveFor =
  (duration: number): SimulationOptions['workload'] =>
  async ({ cluster, rest, sleep }) => {
    await createShop({ cluster });
    await rest();
    await sleep(duration);
  };
