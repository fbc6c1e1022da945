import { expect } from '@jest/globals';

/** What the database demo says, in memory and on a real server. */
export const STORY = [
  expect.stringMatching(/^Working in namespace rxkube-demo-/),
  '1. Create the Database "shop" in version 1.',
  expect.stringMatching(/^Not ready: .*StatefulSet shop: .*; migrations waits for servers; api waits for migrations$/),
  'Its ServiceMonitor is skipped: the kind is not served.',
  '2. Its server starts.',
  'A Job migrates with example.com/shop:1. The API waits.',
  '3. The migration completes.',
  'The API runs example.com/shop:1 on 2 replicas.',
  'Ready: All children are ready',
  '4. An autoscaler asks for 5 replicas, and the Database moves to version 2.',
  'Log: replacing Job shop-migrate, because the server refuses to change spec.template',
  'A new Job migrates with example.com/shop:2. The API stays on example.com/shop:1.',
  '5. That migration completes.',
  'The API runs example.com/shop:2 on 5 replicas.',
  'Ready: All children are ready',
  '6. Delete the Database.',
  'The PersistentVolumeClaim stays, with no owner references.',
  'The Secret stays, with no owner references.',
  'Cleaned up.',
];
