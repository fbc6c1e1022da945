import { expect, test } from '@jest/globals';
import { Deployment, Job, PersistentVolumeClaim, Pod, Service, StatefulSet } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';

const labelled = { metadata: { labels: { a: 'b' } } };

test.each([Deployment, Job, PersistentVolumeClaim, Pod, Service, StatefulSet])(
  'a bare $kind may exist from the start and be changed, but not be created',
  async (kind) => {
    const bare = fixture(kind);
    const cluster = memoryCluster({ objects: [bare] });

    expect(await cluster.patch(kind, bare, labelled)).toMatchObject(labelled);
    await expect(cluster.create(kind, { metadata: { namespace: 'default', name: 'other' } })).rejects.toMatchObject({
      code: 422,
    });
  },
);

test('an update of a partial object is refused for the fault that it adds, and no other', async () => {
  const bare = fixture(Deployment);
  const patched = memoryCluster({ objects: [bare] }).patch(Deployment, bare, { spec: { replicas: -1 } });

  await expect(patched).rejects.toThrow(/is invalid: spec.replicas: [^,]*$/);
});

test('a test may put a Pod on a node, but not move it', async () => {
  const pod = fixture(Pod);
  const cluster = memoryCluster({ objects: [pod] });
  await cluster.patch(Pod, pod, { spec: { nodeName: 'a' } });

  await expect(cluster.patch(Pod, pod, { spec: { nodeName: 'b' } })).rejects.toMatchObject({ code: 422 });
});

test('Services never get the same node port', async () => {
  const cluster = memoryCluster();
  const spec = { type: 'NodePort', ports: [{ port: 80 }] };
  for (let index = 0; index < 200; index++)
    await cluster.create(Service, { metadata: { namespace: 'default', name: `s${index}` }, spec });

  expect(new Set((await cluster.list(Service)).map(({ spec }) => spec.ports[0].nodePort)).size).toBe(200);
});
