import { expect, it } from '@jest/globals';
import { controller } from 'rxkube';
import { merge } from 'rxjs';
import { App, createShop, failureOf } from './support/scene.js';

it('finds a fight, though its writes are delayed for longer than the quiet period', async () => {
  const operator = ({ cluster }) =>
    merge(
      ...['network', 'storage'].map((name) =>
        controller(cluster, App, { name, reconcile: (_, { setStatus }) => setStatus({ [name]: 'up' }) }),
      ),
    );
  const error = await failureOf({ operator, workload: createShop, quietPeriod: 1_000 });
  expect(error).toMatchObject({ reason: 'restless', run: 0 });
  expect(error.message).toContain('App default/shop');
});
