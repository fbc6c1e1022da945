import { expect } from '@jest/globals';

/** What the drain demo says, in memory and on a real server. */
export const STORY = [
  expect.stringMatching(/^Working in namespace rxkube-demo-/),
  expect.stringMatching(/^1\. /),
  expect.stringMatching(/^2\. /),
  'web-1: evicted',
  'web-2: blocked. The disruption budget web needs 1 healthy pods and has 1 currently',
  expect.stringMatching(/^3\. /),
  'web-2: evicted',
  'The node is drained.',
  'Cleaned up.',
];
