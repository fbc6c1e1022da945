export type { ClusterSources } from './clusterSources.js';
export { inShard } from './inShard.js';
export type { ShardOptions } from './inShard.js';
export type { LeaderMonitor, LeaderState, LeaseOptions, WhileLeaderOptions } from './leader/leaderOptions.js';
export { LeadershipLostError } from './leader/leadershipLostError.js';
export { run } from './run.js';
export type { HttpOptions, LeaderElectionOptions, MetricsSource, RunOptions } from './runOptions.js';
export { whileLeader } from './leader/whileLeader.js';
