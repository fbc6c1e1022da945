import { defineResources, findKind, isManifestOf, parseManifests, type Cluster } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition, Deployment, Secret } from 'rxkube/kinds';
import { memoryCluster, startControlPlane } from 'rxkube/testing';

declare const cluster: Cluster;
declare const owner: ConfigMap;
const manifests = parseManifests('');

for (const manifest of manifests) {
  const kind = await findKind(cluster, manifest);
  if (kind)
    await cluster.apply(
      kind,
      { ...manifest, metadata: { ...manifest.metadata, namespace: 'a' } },
      { fieldManager: 'a' },
    );
  if (kind) await cluster.apply(kind, manifest, { fieldManager: 'a' });
  if (isManifestOf(Deployment)(manifest)) manifest.spec?.replicas satisfies number | undefined;
  // @ts-expect-error The kind was not checked.
  await cluster.apply(Deployment, manifest, { fieldManager: 'a' });
}

memoryCluster({ objects: manifests });

const crds = manifests.filter(isManifestOf(CustomResourceDefinition));
await installCrds(cluster, crds);
await startControlPlane({ crds });
// @ts-expect-error The kind was not checked.
await installCrds(cluster, manifests);

const resources = defineResources(ConfigMap, { servers: Deployment });
resources.prepare(owner, { servers: manifests.filter(isManifestOf(Deployment)) });
// @ts-expect-error The slot is of another kind.
resources.prepare(owner, { servers: manifests.filter(isManifestOf(Secret)) });
