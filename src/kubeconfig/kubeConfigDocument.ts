import { dirname, resolve } from 'node:path';
import { KubeConfigError, messageOf } from '../model/errors/errors.js';
import { isRecord } from '../model/json.js';
import { decodeText, readIfPresent, readRequired } from './localFile.js';
import { Mapping, type FileRef, type Origin } from './mapping.js';
import { MIB, parseYaml } from './parseYaml.js';

/** A kubeconfig's entries by name. An entry's own fields are checked only when a context uses it. */
export interface KubeConfigDocument {
  /** Stands for the kubeconfig in errors. */
  readonly label: string;
  readonly currentContext?: string;
  readonly contexts: ReadonlyMap<string, Mapping>;
  /** Tells an empty list of contexts from none at all. */
  readonly hasContextsField: boolean;
  readonly clusters: ReadonlyMap<string, Mapping>;
  readonly users: ReadonlyMap<string, Mapping>;
}

/** Reads a kubeconfig file. Rejects with a `KubeConfigError` when it is missing or malformed. */
export async function readKubeConfig(path: string): Promise<KubeConfigDocument> {
  refuseContentAsPath(path, 'The kubeconfig path');
  const file = fileAt(path);
  return parseKubeConfig(await readRequired(file), file);
}

/** As {@link readKubeConfig}, but `undefined` for a file that does not exist. */
export async function readKubeConfigIfPresent(path: string): Promise<KubeConfigDocument | undefined> {
  const file = fileAt(path);
  const bytes = await readIfPresent(file);
  return bytes && parseKubeConfig(bytes, file);
}

/**
 * Throws when `path` is really the content of a kubeconfig, plain or in base64. Other errors quote the path, and would
 * show its credentials.
 */
export function refuseContentAsPath(path: string, label: string): void {
  // A long absolute path can look like base64. It is let through, since the base64 of UTF-8 text never starts with `/`.
  if (/^\s*\{|[\r\n]|^(?!\/[^/])[A-Za-z0-9+/]{100,}=*$/.test(path)) {
    throw new KubeConfigError(`${label} looks like the content of a kubeconfig; it must be the path of a file`);
  }
}

function fileAt(given: string): FileRef & Origin {
  const path = resolve(given);
  return { path, label: `kubeconfig ${path}`, folder: dirname(path) };
}

/**
 * Parses a kubeconfig in YAML or JSON. Throws a `KubeConfigError`, which starts with `origin.label`, when it is
 * malformed, or larger than `limit` with its aliases expanded.
 */
export function parseKubeConfig(content: string | Uint8Array, origin: Origin, limit = 16 * MIB): KubeConfigDocument {
  let fields: unknown;
  try {
    fields = parseYaml(typeof content === 'string' ? content : decodeText(content), limit) ?? {};
  } catch (error) {
    throw new KubeConfigError(`${origin.label} ${messageOf(error)}`);
  }
  if (!isRecord(fields)) {
    throw new KubeConfigError(`${origin.label} must be a mapping with clusters, users and contexts`);
  }
  return documentOf(fields, origin);
}

/** The document for a kubeconfig that is already parsed. */
export function documentOf(fields: Readonly<Record<string, unknown>>, origin: Origin): KubeConfigDocument {
  const root = new Mapping(fields, origin);
  if ((root.text('kind') ?? 'Config') !== 'Config') throw root.error('kind', 'must be Config');
  return {
    label: origin.label,
    currentContext: root.text('current-context'),
    contexts: entriesByName(root, 'context'),
    hasContextsField: Object.hasOwn(fields, 'contexts'),
    clusters: entriesByName(root, 'cluster'),
    users: entriesByName(root, 'user'),
  };
}

function entriesByName(root: Mapping, type: string): Map<string, Mapping> {
  const entries = new Map<string, Mapping>();
  for (const entry of root.mappings(`${type}s`)) {
    const name = entry.text('name') ?? '';
    if (entries.has(name)) throw entry.error('name', `repeats the name of an earlier ${type}`);
    entries.set(name, entry.mapping(type));
  }
  return entries;
}

/** Merges as kubectl does: the first document to define a name, or the current context, wins. */
export function mergeKubeConfigs(documents: readonly KubeConfigDocument[]): KubeConfigDocument {
  const merged = (type: 'contexts' | 'clusters' | 'users') =>
    new Map(documents.toReversed().flatMap((document) => [...document[type]]));
  return {
    label: documents.map(({ label }) => label).join(' with '),
    currentContext: documents.find(({ currentContext }) => currentContext)?.currentContext,
    contexts: merged('contexts'),
    hasContextsField: documents.some(({ hasContextsField }) => hasContextsField),
    clusters: merged('clusters'),
    users: merged('users'),
  };
}

/** The names of a kubeconfig's contexts. */
export function contextsOf(document: KubeConfigDocument): string[] {
  return [...document.contexts.keys()];
}
