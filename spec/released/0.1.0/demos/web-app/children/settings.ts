import { createHash } from 'node:crypto';
import { manifest, type Manifest } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import type { RoleGroup, WebApp } from '../kinds.js';
import { groupMetadataOf, groupNameOf } from './names.js';
import { PORT } from './service.js';

/** The environment variables that a spec may not set. */
export const OPERATOR_SETTINGS = ['ROLE', 'PORT', 'STORES'] as const;

/** The environment of a group's pods. */
export function configMapOf(app: WebApp, group: RoleGroup): Manifest<ConfigMap> {
  return manifest(ConfigMap, { metadata: groupMetadataOf(app, group), data: settingsOf(app, group) });
}

/** Changes when the group's ConfigMap does, and only then. */
export function checksumOf(app: WebApp, group: RoleGroup): string {
  const entries = Object.entries(settingsOf(app, group)).sort(([a], [b]) => (a < b ? -1 : 1));
  return createHash('sha256').update(JSON.stringify(entries)).digest('hex');
}

function settingsOf(app: WebApp, group: RoleGroup): Record<string, string> {
  const stores = app.spec.roleGroups.filter(({ role }) => role === 'store').map((store) => groupNameOf(app, store));
  const own: Record<(typeof OPERATOR_SETTINGS)[number], string> = {
    ROLE: group.role,
    PORT: String(PORT),
    // Sorted, so that reordering the groups rolls no pod.
    STORES: stores.sort().join(),
  };
  return { ...app.spec.config, ...group.config, ...own };
}
