import { addressIn, prefixOf } from '../../../model/paths.js';
import type { Verb } from '../../../model/request.js';
import type { ApiReply } from '../../../model/transport.js';
import { isInBuiltInGroup } from '../kinds/makeResource.js';
import { noSuchPath, notModelled } from '../refusal.js';

/** The release whose built-in kinds the server has. */
const VERSION = { major: '1', minor: '34', gitVersion: 'v1.34.0' };

/** Answers a request for a path that names no kind that the server knows. */
export function answerPath(verb: Verb, path: string): ApiReply {
  if (verb === 'get' && path === '/version') return { code: 200, body: VERSION };
  if (verb === 'get' && ['/healthz', '/livez', '/readyz'].includes(path)) return { code: 200, body: 'ok' };
  const resource = prefixOf(path) ? undefined : addressIn(path)?.kind;
  throw resource ? noSuchPath(isInBuiltInGroup(resource)) : notModelled(`the request ${verb} ${path}`);
}
