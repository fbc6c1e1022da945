import { satisfying, withMethods, type Rule } from '../model/options.js';

/** A `KubeConfig` of `@kubernetes/client-node`, by the methods that rxkube calls. */
export interface KubeConfigLike {
  getCurrentContext(): string;
  getContexts(): readonly object[];
  getClusters(): readonly object[];
  getUsers(): readonly object[];
  loadFromOptions(options: never): void;
  applyToHTTPSOptions(options: never): Promise<void>;
}

/** The path of a kubeconfig file, or a loaded `KubeConfig` of `@kubernetes/client-node`. */
export type KubeConfigSource = string | KubeConfigLike;

const EXPECTED = 'the path of a kubeconfig file or a KubeConfig';
const aKubeConfig = withMethods(EXPECTED, 'getCurrentContext', 'getContexts', 'getUsers', 'applyToHTTPSOptions');

/** The option rule for a {@link KubeConfigSource}. */
export const aKubeConfigSource: Rule = (value, label) =>
  (typeof value === 'string' ? satisfying((path) => path !== '', EXPECTED) : aKubeConfig)(value, label);
