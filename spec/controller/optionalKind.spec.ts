import { expect, test } from '@jest/globals';
import { BehaviorSubject, map } from 'rxjs';
import { controller, serves, watchOne } from 'rxkube';
import { CustomResourceDefinition } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { definitionOf, Widget } from '../conformance/kinds.js';
import { recordingLogger } from '../support/loggers.js';
import { record } from '../support/observables.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';

useVirtualTime();

function withoutWidgets() {
  const logger = recordingLogger();
  const cluster = memoryCluster({ absent: [Widget], logger });
  const states = record(cluster.connections$.pipe(map((all) => all.map(({ state }) => state)))).values;
  async function install(...namespaces: string[]) {
    await cluster.direct.create(CustomResourceDefinition, definitionOf(Widget));
    for (const namespace of namespaces) await cluster.direct.create(Widget, { metadata: { namespace, name: 'a' } });
  }
  return { cluster, logger, install, states: () => states.at(-1) };
}

test('a controller of an optional kind follows namespaces that change before and after the CRD comes', async () => {
  const { cluster, logger, install, states } = withoutWidgets();
  const namespace = new BehaviorSubject(['kube-public']);
  const runs: string[] = [];
  record(
    controller(cluster, Widget, {
      name: 'widgets',
      watch: { namespace, optional: true },
      reconcile: ({ metadata }) => void runs.push(metadata.namespace),
    }),
  );
  await pass(1000);
  namespace.next(['default']);
  await pass(1000);
  expect(states()).toEqual(['live']);
  await install('default', 'kube-public', 'kube-system');
  await pass(30_000);
  expect(runs).toEqual(['default']);
  namespace.next(['default', 'kube-system']);
  await pass(1000);
  expect([runs, states(), logger.lines]).toEqual([['default', 'kube-system'], ['live', 'live'], []]);
});

test('an optional watchOne is undefined until the kind and the object come', async () => {
  const { cluster, install } = withoutWidgets();
  const one$ = watchOne(cluster, Widget, { namespace: 'default', name: 'a' }, { optional: true });
  const { values } = record(one$.pipe(map((widget) => widget?.metadata.name)));
  await install('default');
  await pass(30_000);
  expect(values).toEqual([undefined, 'a']);
});

test('a CRD that comes during an outage is found after it', async () => {
  const { cluster, install, states } = withoutWidgets();
  const served = record(serves(cluster, Widget)).values;
  const sizes = record(cluster.reflect(Widget, { optional: true }).pipe(map(({ size }) => size))).values;
  const restore = cluster.faults.outage();
  await install('default');
  await pass(60_000);
  expect([served, sizes, states()]).toEqual([[false], [0], ['retrying']]);
  restore();
  await pass(40_000);
  expect([served, sizes, states()]).toEqual([[false, true], [0, 1], ['live']]);
});
