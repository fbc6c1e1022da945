import { readFile } from 'node:fs/promises';
import { KubeConfigError } from '../model/errors/errors.js';
import type { FileRef } from './mapping.js';

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENAMETOOLONG: 'it is too long to be a path',
};

/** A file's bytes, or `undefined` when there is no such file. Any other failure is a `KubeConfigError`. */
export async function readIfPresent({ path, label }: FileRef): Promise<Buffer | undefined> {
  try {
    return await readFile(path);
  } catch (error) {
    // Node's own message holds the path, so only the code is kept.
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new KubeConfigError(`${label} cannot be read: ${CAUSES[code] ?? code}`);
  }
}

/** A file's bytes, or a `KubeConfigError`. */
export async function readRequired(file: FileRef): Promise<Buffer> {
  const bytes = await readIfPresent(file);
  if (!bytes) throw new KubeConfigError(`${file.label} cannot be read: there is no such file`);
  return bytes;
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, which is what Windows PowerShell's `>` writes. */
export function decodeText(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes);
}
