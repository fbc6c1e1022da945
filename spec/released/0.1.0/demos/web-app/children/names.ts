import type { Labels } from 'rxkube';
import type { RoleGroup, WebApp } from '../kinds.js';

export const ROLE_LABEL = 'app.kubernetes.io/component';

// An object that has a child's name and no owner is adopted. The suffixes keep an app called "default" from taking over
// its namespace's ServiceAccount.
export const accountNameOf = (app: WebApp): string => `${app.metadata.name}-pods`;
export const keyNameOf = (app: WebApp): string => `${app.metadata.name}-key`;
export const groupNameOf = (app: WebApp, { role, name }: RoleGroup): string => `${app.metadata.name}-${role}-${name}`;

/** The labels of all of an app's children. */
export function appLabelsOf(app: WebApp): Labels {
  return { 'app.kubernetes.io/name': 'web-app', 'app.kubernetes.io/instance': app.metadata.name };
}

/** The name and labels of a group's children. The labels select its pods too, and a selector can never change. */
export function groupMetadataOf(app: WebApp, group: RoleGroup): { name: string; labels: Labels } {
  return {
    name: groupNameOf(app, group),
    labels: { ...appLabelsOf(app), [ROLE_LABEL]: group.role, 'demo.rxkube.example.com/role-group': group.name },
  };
}
