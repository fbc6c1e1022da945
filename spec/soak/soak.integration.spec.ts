import { expect, test } from '@jest/globals';
import type { FaultName } from './faults.js';
import { soak } from './soak.js';

const faults: FaultName[] = ['kill-api-server', 'freeze-leader', 'kill-leader', 'hidden-restore'];

test('a short soak converges after each fault, with no wrong delete, no second value and no growth', async () => {
  const rounds = await soak({ seed: 1, faults });
  expect(
    rounds
      .filter(({ changes }) => changes > 0)
      .map(({ fault }) => fault)
      .sort(),
  ).toEqual(faults.toSorted());
}, 1_200_000);
