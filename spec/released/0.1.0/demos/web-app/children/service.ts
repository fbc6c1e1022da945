import { manifest, type Manifest } from 'rxkube';
import { Service } from 'rxkube/kinds';
import type { RoleGroup, WebApp } from '../kinds.js';
import { groupMetadataOf } from './names.js';

/** Where the roles web and store listen. */
export const PORT = 8080;

/** A group's Service. A store's is headless, which gives each of its pods a name in DNS. */
export function serviceOf(app: WebApp, group: RoleGroup): Manifest<Service> {
  const metadata = groupMetadataOf(app, group);
  return manifest(Service, {
    metadata,
    spec: {
      selector: metadata.labels,
      ports: [{ name: 'http', port: PORT }],
      ...(group.role === 'store' && { clusterIP: 'None' }),
    },
  });
}

export function urlOf({ metadata }: Service): string {
  return `http://${metadata.name}.${metadata.namespace}.svc:${PORT}`;
}
