import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { generatedFiles } from '../../schemas/generatedFiles.js';
import { useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();

test("the generated files are what `npm run generate:schemas` makes of the server's OpenAPI", async () => {
  for (const { path, text } of await generatedFiles(plane)) expect(readFileSync(path, 'utf8')).toBe(text);
});
