import type { Document, ServerObject } from '../document.js';
import { hashOfSeed } from '../identifiers.js';
import { invalidValue } from '../refusal.js';
import { serviceName } from './nameRules.js';
import type { Traits } from './resource.js';

export const serviceTraits: Traits = {
  nameRule: serviceName,
  createsOnUpdate: true,
  returnsDeleted: true,
  selectable: { 'spec.clusterIP': '', 'spec.type': '' },
  prepare: allocate,
  validate: ({ spec }, old) =>
    old?.spec.clusterIP && spec.clusterIP && spec.clusterIP !== old.spec.clusterIP
      ? [invalidValue('spec.clusterIPs[0]', [spec.clusterIP], 'may not change once set')]
      : [],
};

/** Gives a Service its address and node ports. They follow from its name, so every run of a test sees the same. */
function allocate({ spec, metadata }: ServerObject, old: ServerObject | undefined): void {
  if (spec.type === 'ExternalName') {
    if (old)
      for (const field of ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'internalTrafficPolicy'])
        delete spec[field];
    return;
  }
  const hash = hashOfSeed(`${metadata.namespace}/${metadata.name}`);
  spec.clusterIP ??= old?.spec.clusterIP ?? `10.${96 + (hash >>> 28)}.${(hash >>> 8) & 255}.${1 + (hash % 254)}`;
  spec.clusterIPs ??= [spec.clusterIP];
  spec.ipFamilies ??= ['IPv4'];
  spec.ipFamilyPolicy ??= 'SingleStack';

  const needsNodePorts =
    spec.type === 'NodePort' || (spec.type === 'LoadBalancer' && spec.allocateLoadBalancerNodePorts);
  for (const port of (spec.ports ?? []) as Document[]) {
    const previous = (old?.spec.ports as Document[] | undefined)?.find(({ name }) => name === port.name)?.nodePort;
    if (needsNodePorts) port.nodePort ??= previous ?? 30_000 + ((hash + port.port) % 2768);
    else if (spec.type === 'ClusterIP' && port.nodePort === previous) delete port.nodePort;
  }
  if (spec.type === 'ClusterIP' && old && old.spec.type !== 'ClusterIP') {
    delete spec.externalTrafficPolicy;
    delete spec.allocateLoadBalancerNodePorts;
  }
}
