// rxkube alone, at 100,000 pods and at 10,000. The peers' one reply would be longer than the longest string in Node.
import { report } from './measure.js';
import { changedList, newList, OBJECTS, PAGE, partsOf, syncAndUpdates } from './watch/comparison.js';
import { mediansOf } from './watch/medians.js';
import { pods } from './watch/pods.js';
import { Lists } from './watch/recording.js';

function scenariosAt(size: number) {
  const lists = new Lists(pods, size, [PAGE]);
  return [syncAndUpdates(lists), newList(lists), changedList(lists, new Lists(pods, size, [PAGE], 1))];
}

const scenarios = { small: scenariosAt(OBJECTS), large: scenariosAt(10 * OBJECTS) };

for (const scenario of scenarios.small.keys()) {
  const { small, large } = await mediansOf(['small', 'large'], 3, (size) => scenarios[size][scenario]!('rxkube'));
  for (const label of Object.keys(large)) {
    const [what, unit] = partsOf(label);
    const isStall = what.includes('stall');
    report(`${what}: 100,000 pods`, large[label]!, unit, isStall ? { atMost: 500 } : undefined);
    report('  10,000 pods', small[label]!, unit);
    if (isStall || unit === 'a second') continue;
    report('  the first over the second', large[label]! / small[label]!, 'times', { atMost: 12 });
  }
}
