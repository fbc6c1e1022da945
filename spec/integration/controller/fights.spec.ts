import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { connect, controller, defineResources, manifest, references } from 'rxkube';
import { ConfigMap, Secret, Service } from 'rxkube/kinds';
import { concatMap, Subscription } from 'rxjs';
import { recordingLogger } from '../../support/loggers.js';
import { eventually, freshNamespace, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();
let running: Subscription;
beforeEach(() => void (running = new Subscription()));
afterEach(() => running.unsubscribe());

/** A cluster that keeps its log, a primary called `shop`, and a rival that sets the colour of each Secret to red. */
async function setUp() {
  const namespace = await freshNamespace(plane);
  const logger = recordingLogger();
  const cluster = connect({ kubeConfig: plane.kubeConfig, logger });
  running.add(() => cluster.close());
  const paint = (secret) =>
    plane.cluster.patch(Secret, secret, { stringData: { colour: 'red' } }, { fieldManager: 'rival' });
  running.add(
    plane.cluster
      .watch(Secret, { namespace })
      .pipe(
        concatMap(async (event) =>
          event.type === 'SYNC' ? Promise.all(event.objects.map(paint)) : paint(event.object),
        ),
      )
      .subscribe(),
  );
  const ref = { namespace, name: 'shop' };
  await cluster.create(ConfigMap, { metadata: ref });
  const start = (options, kind: any = ConfigMap) =>
    running.add(controller(cluster, kind, { name: 'ours', watch: { namespace }, ...options }).subscribe());
  const warned = (fields) => eventually(() => expect(logger.entries).toContainEqual(expect.objectContaining(fields)));
  return { cluster, ref, start, warned };
}

it('names the field manager that fights over a child', async () => {
  const { ref, start, warned } = await setUp();
  const resources = defineResources(ConfigMap, { secrets: Secret });
  const secrets = [manifest(Secret, { metadata: { name: 'shop' }, stringData: { colour: 'blue' } })];
  start({ owns: resources, reconcile: (owner, { apply }) => apply(resources.prepare(owner, { secrets })) });
  await warned({ object: `Secret ${ref.namespace}/shop`, otherManagers: ['rival'] });
});

it('names the field manager that fights a plain patch, and not the one that made the object', async () => {
  const { cluster, ref, start, warned } = await setUp();
  await cluster.create(Secret, { metadata: ref, stringData: { size: 'large' } }, { fieldManager: 'maker' });
  start({
    related: { secrets: references(cluster, Secret, () => ref) },
    reconcile: () => cluster.patch(Secret, ref, { stringData: { colour: 'blue' } }),
  });
  await warned({ object: `Secret ${ref.namespace}/shop`, otherManagers: ['rival'] });
});

it('names the controller that fights over the status', async () => {
  const { cluster, ref, start, warned } = await setUp();
  await cluster.create(Service, { metadata: ref, spec: { type: 'ExternalName', externalName: 'example.com' } });
  for (const name of ['True', 'False']) {
    const conditions = [{ type: 'Ready', status: name, reason: 'Because', message: '' }];
    start({ name, reconcile: (_, { setConditions }) => setConditions(conditions) }, Service);
  }
  await warned({ object: `Service ${ref.namespace}/shop`, otherManagers: [expect.stringMatching(/True|False/)] });
});
