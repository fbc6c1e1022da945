import type { Service } from '../../kinds/index.js';
import type { ApiError } from '../../model/errors/apiError.js';
import type { KubeObject } from '../../model/object.js';
import type { ChildBody } from '../resources.js';

/**
 * A dry run refuses a new Service the node ports and the IP address that its predecessor, `live`, still holds. If that is
 * the one cause of `refusal`, this gives `body` without that port or address, to be tried again.
 */
export function withoutHeldAddresses(body: ChildBody, live: KubeObject, refusal: ApiError): ChildBody | undefined {
  const [cause, ...others] = refusal.status?.details?.causes ?? [];
  const isService = body.apiVersion === 'v1' && body.kind === 'Service';
  if (!isService || others.length > 0 || !cause?.message?.includes('already allocated')) return undefined;
  const { spec = {} } = body as Partial<Service>;
  const held = (live as Service).spec ?? {};

  if (cause.field === 'spec.clusterIPs') {
    const address = spec.clusterIP ?? spec.clusterIPs?.[0];
    if (!address || address !== held.clusterIP) return undefined;
    return { ...body, spec: { ...spec, clusterIP: undefined, clusterIPs: undefined } };
  }
  const port = spec.ports?.[Number(/^spec\.ports\[(\d+)\]\.nodePort$/.exec(cause.field ?? '')?.[1])];
  if (!port?.nodePort || !held.ports?.some(({ nodePort }) => nodePort === port.nodePort)) return undefined;
  const ports = spec.ports!.map((each) => (each === port ? { ...port, nodePort: undefined } : each));
  return { ...body, spec: { ...spec, ports } };
}
