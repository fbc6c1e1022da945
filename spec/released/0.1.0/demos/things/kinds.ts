import type { ObjectOf } from 'rxkube';
import { customKind } from 'rxkube/crd';
import { z } from 'zod';

export const MyThing = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'MyThing',
  plural: 'mythings',
  namespaced: true,
  spec: z.object({}).optional(),
  status: z.object({ configs: z.array(z.string()).optional() }),
});
export type MyThing = ObjectOf<typeof MyThing>;

export const MyThingConfig = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'MyThingConfig',
  plural: 'mythingconfigs',
  namespaced: true,
  spec: z.object({ myThingRef: z.string() }),
});
export type MyThingConfig = ObjectOf<typeof MyThingConfig>;
