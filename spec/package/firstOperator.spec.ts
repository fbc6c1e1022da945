import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { findBinary, missingBinaries } from '../../src/testing/controlPlane/binaries.js';
import { kubectl, usePlane } from '../integration/support/plane.js';
import { eventually } from '../support/eventually.js';
import { run, scratch, tarball } from './support/app.js';

const page = readFileSync('docs/first-operator.md', 'utf8');
const files = [...page.matchAll(/Save\s+\w+\s+as\s+`([^`]+)`:[^`]+```\w+\n(.*?)```/gs)];
const [install, check, start, apply] = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, commands]) => commands!);

const folder = mkdtempSync(join(scratch, 'greeter-'));
const shell = (commands: string, ...variables: string[]) => run(folder, 'env', ...variables, 'sh', '-ec', commands);

beforeAll(() => {
  shell(install!, `RXKUBE=${tarball}`, 'npm_config_prefer_offline=true', 'npm_config_audit=false');
  for (const [, name, text] of files) writeFileSync(join(folder, name!), text!);
});

test("the page's files compile, and their tests pass", () => {
  expect(shell(check!)).toMatch(/pass 2\n. fail 0\n/);
});

const skipped = missingBinaries(['etcd', 'kube-apiserver', 'kubectl']) && !process.env.RXKUBE_NO_SKIPS;

(skipped ? describe.skip : describe)('on a real API server', () => {
  const plane = usePlane();

  test('the operator writes the message, and Ctrl-C ends it', async () => {
    // In a process group of its own, which gets the signal as a terminal's would.
    const operator = spawn('sh', ['-c', `exec ${start}`], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, KUBECONFIG: plane.kubeConfig },
      detached: true,
    });
    const closed = once(operator, 'close');
    let output = '';
    for (const stream of [operator.stdout, operator.stderr]) stream.on('data', (text) => (output += text));

    try {
      await eventually(() => expect(output).toContain('Watching for greetings'), { timeout: 180_000 });
      // The server answers for a new kind a moment before it lists the kind in discovery, where kubectl looks for it.
      await eventually(() => kubectl(plane, 'apply', '--dry-run=server', '--filename', join(folder, 'world.yaml')));
      const path = `PATH=${dirname(findBinary('kubectl')!)}:${process.env.PATH}`;

      expect(shell(apply!, path, `HOME=${folder}`, `KUBECONFIG=${plane.kubeConfig}`)).toMatch(/\nHello, world!$/);
      await eventually(() => expect(output).toContain('done default/world'));
    } finally {
      if (operator.exitCode === null) process.kill(-operator.pid!, 'SIGINT');
      await closed;
    }
  });
});
