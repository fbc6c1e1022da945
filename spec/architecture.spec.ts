import { expect, test } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));

test('no file of the source imports itself by way of others, even for a type', () => {
  const cycles: string[] = [];
  const visited = new Set<string>();
  function visit(file: string, trail: string[]): void {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const [, path] of readFileSync(join('src', file), 'utf8').matchAll(
      /^(?:import|export|\}).* from '(\..+)\.js';$/gm,
    )) {
      visit(join(dirname(file), `${path}.ts`), [...trail, file]);
    }
  }
  for (const file of files) visit(file, []);
  expect(cycles).toEqual([]);
});

test("the architecture's table of layers names each folder of the source, and each one inside it", () => {
  const rows = readFileSync('docs/architecture.md', 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('| `'));
  const missing = [...new Set(files.map(dirname))].filter((folder) => {
    const [layer, inner] = folder.split('/');
    const row = rows.find((line) => line.split('|')[1]!.includes(`\`${layer}\``));
    return folder !== '.' && !(row && (!inner || row.includes(`\`${inner}/\``)));
  });
  expect(missing).toEqual([]);
});
