import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { firstValueFrom, ReplaySubject, Subscription } from 'rxjs';
import { connect } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { memoryCluster } from 'rxkube/testing';
import { webhookServer, type WebhookEvent } from 'rxkube/webhooks';
import { admissionRules } from '../../conformance/webhooks/admission.js';
import { conversionRules } from '../../conformance/webhooks/conversion.js';
import { migrationRules } from '../../conformance/webhooks/migration.js';
import { HOOKS, Plan, PlanV2, setStage, Ticket, useStage, type Open } from '../../conformance/webhooks/stage.js';
import { tour } from '../../conformance/webhooks/tour.js';
import { silentLogger } from '../../support/loggers.js';
import { eventually, START_LIMIT, usePlane } from '../support/plane.js';

const plane = usePlane({ controllers: ['garbagecollector', 'namespace'] });
const serving = new Subscription();
const open: Open = (logger) => connect({ kubeConfig: plane.kubeConfig, logger });

beforeAll(async () => {
  const { cluster } = plane;
  const events$ = new ReplaySubject<WebhookEvent>(1);
  let install!: Promise<void>;
  function url(port: number): string {
    const address = `https://127.0.0.1:${port}`;
    install = installCrds(cluster, [Ticket, Plan, PlanV2], { conversion: { url: address } });
    return address;
  }
  const options = { name: 'memory', namespace: 'default', port: 0, url, logger: silentLogger };
  serving.add(webhookServer(cluster, HOOKS, options).subscribe(events$));
  await firstValueFrom(events$);
  await install;
  const plan = { metadata: { namespace: 'default', name: 'probe' }, spec: {} };
  await eventually(() => cluster.create(PlanV2, plan, { dryRun: true }));
}, START_LIMIT);
afterAll(() => serving.unsubscribe());

describe('admission', () => admissionRules(useStage(open)));
describe('migration', () => migrationRules(useStage(open)));
describe('conversion', () => conversionRules(useStage(open)));

test('hooks are told the same, and clients get the same, in memory and on a real server', async () => {
  async function tourOf(server: Open) {
    const stage = await setStage(server);
    return tour(stage).finally(() => stage.cluster.close());
  }
  expect(await tourOf((logger) => memoryCluster({ webhooks: HOOKS, logger }))).toEqual(await tourOf(open));
});
