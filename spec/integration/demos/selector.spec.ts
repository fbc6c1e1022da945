import { expect, it } from '@jest/globals';
import { CustomResourceDefinition } from 'rxkube/kinds';
import { run } from '../../../demos/selector/demo.js';
import { STORY } from '../../demos/selectorStory.js';
import { eventually, usePlane } from '../support/plane.js';

const plane = usePlane();

it('the selector demo tells the same story on a real server, and removes the definition that it installed', async () => {
  const lines: string[] = [];
  const say = (line) => lines.push(line.trim());
  await run({ kubeConfig: plane.kubeConfig, say, signal: new AbortController().signal });
  expect(lines).toEqual(STORY);
  await eventually(async () => expect(await plane.cluster.list(CustomResourceDefinition)).toEqual([]));
});
