import { manifest, type Kind, type KubeObject, type Labels } from 'rxkube';
import * as kinds from 'rxkube/kinds';
import {
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  LimitRange,
  NetworkPolicy,
  Service,
  type CoreEvent,
  type Event,
  type Lease,
  type Node,
  type Pod,
  type ResourceSlice,
} from 'rxkube/kinds';

declare const pod: Pod;
declare const node: Node;
declare const lease: Lease;
declare const event: Event;
declare const coreEvent: CoreEvent;
declare const slice: ResourceSlice;
declare const labels: Labels;
const metadata = { name: 'a', namespace: 'b' };

// Every export is a Kind, and every object a KubeObject.
Object.values(kinds) satisfies Kind[];
[pod, node, lease, event, coreEvent] satisfies KubeObject[];

// The kind is a literal, and the scope shows in the metadata.
pod.kind satisfies 'Pod';
coreEvent.kind satisfies 'Event';
pod.metadata.namespace satisfies string;
node.metadata.namespace satisfies undefined;
// @ts-expect-error a Kind has objects of one type
ConfigMap satisfies Kind<Pod>;

// Times are strings.
pod.status?.startTime satisfies string | undefined;
pod.status?.conditions?.[0]?.lastTransitionTime satisfies string | undefined;
lease.spec?.renewTime satisfies string | undefined;
event.eventTime satisfies string;

// Objects are deeply read-only.
// @ts-expect-error a field
pod.spec!.nodeName = 'a';
// @ts-expect-error a list
pod.spec!.containers.push({ name: 'a' });

// Fields have the names that they have on the wire.
slice.spec.devices?.[0]?.attributes?.['cores']?.int satisfies number | undefined;
manifest(LimitRange, { metadata, spec: { limits: [{ type: 'Container', default: { cpu: '1' } }] } });
manifest(NetworkPolicy, { metadata, spec: { podSelector: {}, ingress: [{ from: [{ podSelector: {} }] }] } });
// @ts-expect-error client-node's name
manifest(NetworkPolicy, { metadata, spec: { podSelector: {}, ingress: [{ _from: [] }] } });
manifest(CustomResourceDefinition, {
  metadata: { name: 'things.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Thing', plural: 'things' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: {
          openAPIV3Schema: {
            type: 'object',
            'x-kubernetes-preserve-unknown-fields': true,
            properties: { metadata: { type: 'object' }, size: { $ref: '#/size', default: 1, enum: [1, 2] } },
          },
        },
      },
    ],
  },
});

// An IntOrString takes both, and a number does not.
manifest(Service, { metadata, spec: { ports: [80, 'http'].map((targetPort) => ({ port: 80, targetPort })) } });
// @ts-expect-error port is a number
manifest(Service, { metadata, spec: { ports: [{ port: 'http' }] } });

// A template takes the parts of an object that was read.
manifest(Deployment, {
  metadata,
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod.spec } },
});
manifest(Deployment, { metadata, spec: { selector: {}, template: { metadata: pod.metadata } } });

// Misspelt and missing fields are caught, however deep.
// @ts-expect-error data
manifest(ConfigMap, { metadata, date: {} });
// @ts-expect-error labels
manifest(Deployment, { metadata, spec: { selector: {}, template: { metadata: { lables: labels } } } });
// @ts-expect-error a container needs a name
manifest(Deployment, { metadata, spec: { selector: {}, template: { spec: { containers: [{ image: 'a' }] } } } });
