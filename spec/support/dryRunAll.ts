import type { Middleware } from 'rxkube';

/** Makes a dry run of every write, without its caller's knowledge. */
export const dryRunAll: Middleware = (request, next) => {
  if (['get', 'list', 'watch'].includes(request.verb)) return next(request);
  const body = request.verb === 'delete' ? { ...(request.body as object), dryRun: ['All'] } : request.body;
  return next({ ...request, query: { ...request.query, dryRun: 'All' }, body });
};
