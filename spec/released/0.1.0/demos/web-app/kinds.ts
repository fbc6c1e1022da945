import type { ObjectOf } from 'rxkube';
import { conditionsSchema, customKind, listMap } from 'rxkube/crd';
import { z } from 'zod';

const config = z.record(z.string(), z.string()).default({});

const roleGroup = z.object({
  role: z
    .enum(['web', 'worker', 'store'])
    .describe('web serves requests, worker takes none, and store keeps data on a volume.'),
  name: z
    .string()
    .regex(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/)
    .default('default')
    .describe('Tells the groups of one role apart.'),
  replicas: z.int32().min(0).default(1).describe('How many pods to run.'),
  config: config.describe('Environment variables of this group. They override spec.config.'),
});

export const WebApp = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'WebApp',
  plural: 'webapps',
  namespaced: true,
  description: 'A web application, with its workers and its store.',
  spec: z.object({
    image: z.string().regex(/^\S+$/).describe('The image of every role. It gets the role in the variable ROLE.'),
    credentialsSecret: z.string().min(1).describe('A Secret in this namespace, with a username and a password.'),
    config: config.describe('Environment variables of every pod. A change rolls the pods that it concerns.'),
    roleGroups: z.array(roleGroup).max(32).check(listMap('role', 'name')).describe('Sets of identical pods.'),
  }),
  status: z.object({
    urls: z.array(z.string()).optional().describe('Where each web group is reached, inside the cluster.'),
    conditions: conditionsSchema,
  }),
  columns: [
    { name: 'Reconciled', jsonPath: '.status.conditions[?(@.type=="Reconciled")].status' },
    { name: 'Reason', jsonPath: '.status.conditions[?(@.type=="Reconciled")].reason' },
    { name: 'Available', jsonPath: '.status.conditions[?(@.type=="Available")].status' },
  ],
});
export type WebApp = ObjectOf<typeof WebApp>;
export type RoleGroup = WebApp['spec']['roleGroups'][number];
