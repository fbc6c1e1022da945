import { expect, it } from '@jest/globals';
import * as z from 'zod';
import { compareQuantities, connect } from 'rxkube';
import { celRule, crdOf, customKind, installCrds } from 'rxkube/crd';
import { jobTemplateSpec, podTemplateSpec } from 'rxkube/schemas';
import { Pool, schemaRules } from '../../schemas/rules.js';
import { silentLogger } from '../../support/loggers.js';
import { eventually, freshNamespace, kubectl, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();
const names = { group: 'schemas.example.com', version: 'v1', namespaced: true };

schemaRules((options) => connect({ kubeConfig: plane.kubeConfig, logger: silentLogger, ...options }));

it('fits three templates into a definition for client-side kubectl apply', async () => {
  const spec = z.object({ servers: podTemplateSpec, workers: podTemplateSpec, backup: jobTemplateSpec });
  const input = crdOf(customKind({ ...names, kind: 'Trio', plural: 'trios', spec }));
  expect(await kubectl(plane, 'apply', '-f', '-', { input })).toContain('created');
});

it('lets kubectl scale a custom kind', async () => {
  const namespace = await freshNamespace(plane);
  const pool = await plane.cluster.create(Pool, { metadata: { namespace, name: 'a' }, spec: {} });
  const args = ['scale', `pools.${names.group}/a`, '-n', namespace, '--current-replicas=1', '--replicas=4'];
  await eventually(() => kubectl(plane, ...args));
  expect((await plane.cluster.get(Pool, pool))!.spec.workers.count).toBe(4);
});

it('orders quantities as the server does', async () => {
  const text = z.string().max(40);
  const pair = z
    .object({ a: text, b: text, order: z.int() })
    .check(celRule('quantity(self.a).compareTo(quantity(self.b)) == self.order'));
  const Order = customKind({
    ...names,
    kind: 'Order',
    plural: 'orders',
    spec: z.object({ pairs: z.array(pair).max(99) }),
  });
  await installCrds(plane.cluster, [Order]);
  const metadata = { namespace: await freshNamespace(plane), name: 'a' };
  const check = (pairs) => plane.cluster.create(Order, { metadata, spec: { pairs } }, { dryRun: true });

  const amounts = `0 -0 0n 0.1n 1n 1.1n 2n 1e-999 1u 1m .001 0.5 500m 1 +1 1. 01 1.0000000001 1000000001n 1k 1e3 1E+3
    1e0003 1Ki 1024 0.1Ki 102.4 0.0000000000001Ki 1.5Gi 1536Mi 1G 1Gi 9007199254740992 9007199254740993 1E 1e18 1Ei 7Ei
    8Ei 16Ei 9223372036854775807 9223372036854775808 10E 1e30 1e999 -0.1n -1n -1 -1Ki -8Ei -9223372036854775807`.split(
    /\s+/,
  );
  for (const a of amounts) await check(amounts.map((b) => ({ a, b, order: compareQuantities(a, b) })));
  await expect(check([{ a: '1', b: '2', order: 0 }])).rejects.toMatchObject({ code: 422 });
});
