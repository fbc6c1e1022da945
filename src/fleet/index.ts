export { clustersFromKubeConfig } from './membership/clustersFromKubeConfig.js';
export type { ClustersFromKubeConfigOptions } from './membership/clustersFromKubeConfig.js';
export { clustersFromSecrets } from './membership/clustersFromSecrets.js';
export type { ClustersFromSecretsOptions } from './membership/clustersFromSecrets.js';
export { latestPerCluster } from './pipelines/latestPerCluster.js';
export type { Member } from './pipelines/latestPerCluster.js';
export { perCluster } from './pipelines/perCluster.js';
export type { ClusterValue } from './pipelines/perCluster.js';
export type { PerClusterOptions } from './pipelines/runPipelines.js';
