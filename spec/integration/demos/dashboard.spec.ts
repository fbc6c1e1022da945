import { once } from 'node:events';
import { get } from 'node:http';
import { createInterface } from 'node:readline';
import { expect, it } from '@jest/globals';
import { Pod } from 'rxkube/kinds';
import { run } from '../../../demos/dashboard/demo.js';
import { useFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, usePlane } from '../support/plane.js';

const plane = usePlane();
const proxy = useFaultProxy(plane);

it("the dashboard follows a real cluster's pods through one watch, and writes nothing", async () => {
  const interrupt = new AbortController();
  const lines: string[] = [];
  const finished = run({ kubeConfig: proxy.kubeConfig, say: (line) => lines.push(line), signal: interrupt.signal });
  try {
    await eventually(() => lines.length > 0);
    const [response] = await once(get(`${/http\S+/.exec(lines[0])![0]}events`), 'response');
    let view;
    createInterface({ input: response })
      .on('line', (line) => line && (view = JSON.parse(line.replace(/^data: /, ''))))
      .on('error', () => undefined);
    await eventually(() => expect(view).toMatchObject({ watch: { state: 'live' }, namespaces: [] }));

    const namespace = await freshNamespace(plane);
    const spec = { containers: [{ name: 'web', image: 'example.com/web:1' }] };
    for (const [name, status] of Object.entries({
      a: { phase: 'Running' },
      b: { phase: 'Failed', message: 'Evicted' },
    })) {
      await plane.cluster.patchStatus(
        Pod,
        await plane.cluster.create(Pod, { metadata: { namespace, name }, spec }),
        status,
      );
    }
    await eventually(() => {
      expect(view.namespaces).toEqual([{ name: namespace, pods: 2, notRunning: 1 }]);
      expect(view.latest).toContainEqual({ key: `${namespace}/b`, type: 'failed', detail: 'Evicted' });
    });
    expect(proxy.watches).toHaveLength(1);
  } finally {
    interrupt.abort();
    await finished;
  }
  await eventually(() => proxy.watches.length === 0);
  expect(new Set(proxy.requests.map(({ verb }) => verb))).toEqual(new Set(['list', 'watch']));
});
