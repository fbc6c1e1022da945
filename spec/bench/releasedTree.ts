import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The commit of release 0.1.0, against which some targets are set. */
export const RELEASED_COMMIT = '72a4ebe';

let folder: string | undefined;

/**
 * A folder with every file of the released commit, and a link to today's `node_modules`. It is removed when the process
 * ends. In a process that runs there under tsx, `rxkube` is the release's source.
 */
export function releasedTree(): string {
  if (folder) return folder;
  if (spawnSync('git', ['cat-file', '-e', `${RELEASED_COMMIT}^{commit}`]).status !== 0) {
    throw new Error(
      `This benchmark compares with commit ${RELEASED_COMMIT}, which git does not find here. ` +
        'Run it in a clone with the whole history: `git fetch --unshallow` completes a shallow one.',
    );
  }
  const tree = realpathSync(mkdtempSync(join(tmpdir(), 'rxkube-released-')));
  process.on('exit', () => rmSync(tree, { recursive: true }));
  const archive = execFileSync('git', ['archive', RELEASED_COMMIT], { maxBuffer: Infinity });
  execFileSync('tar', ['-x', '-C', tree], { input: archive });
  symlinkSync(realpathSync('node_modules'), join(tree, 'node_modules'));
  return (folder = tree);
}
