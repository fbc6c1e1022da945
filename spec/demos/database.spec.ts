import { expect, it, jest } from '@jest/globals';
import { run } from '../../demos/database/demo.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';
import { STORY } from './databaseStory.js';

useVirtualTime();

it('the database demo tells its story, and leaves no timer', async () => {
  const lines: string[] = [];
  const finished = run({ say: (line) => lines.push(line.trim()), signal: new AbortController().signal });
  await pass(5_000);
  await finished;
  expect([lines, jest.getTimerCount()]).toEqual([STORY, 0]);
});
