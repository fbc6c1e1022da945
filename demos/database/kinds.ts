import { defineKind, type Namespaced, type ObjectOf } from 'rxkube';
import { conditionsSchema, customKind } from 'rxkube/crd';
import { quantity, resourceRequirements } from 'rxkube/schemas';
import { z } from 'zod';

export const Database = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'Database',
  plural: 'databases',
  namespaced: true,
  spec: z.object({
    version: z
      .string()
      .regex(/^\w[\w.-]*$/)
      .describe('The version of the schema, and of the API that needs it.'),
    storage: quantity.describe('The size of the volume.'),
    resources: resourceRequirements.optional().describe("Those of the server's container."),
  }),
  status: z.object({ apiReplicas: z.int32().optional(), conditions: conditionsSchema }),
});
export type Database = ObjectOf<typeof Database>;

/** The Prometheus operator's kind, as far as this operator writes it. A cluster may lack it. */
export const ServiceMonitor = defineKind<Namespaced<'ServiceMonitor', { spec: object }>>({
  apiVersion: 'monitoring.coreos.com/v1',
  kind: 'ServiceMonitor',
  plural: 'servicemonitors',
  namespaced: true,
});
