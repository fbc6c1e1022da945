import { scriptedCluster, type Call } from './scriptedCluster.js';

/**
 * A server whose discovery is `state.apis`: by apiVersion, its kinds as `Kind shortName…`, or `down`. While it
 * `isStarting` it lists none of them. Whatever is not discovery goes to `other`.
 */
export function discoveryServer(
  apis: Record<string, string[] | 'down'> = {},
  other = (call: Call) => call.reply('404 page not found', 404),
) {
  const state = { apis, isStarting: false, intercept: undefined as undefined | ((call: Call) => void) };
  const versionsOf = (group: string) =>
    Object.entries(state.apis)
      .filter(([apiVersion]) => apiVersion.startsWith(`${group}/`))
      .map(([apiVersion, kinds]) => versionOf(apiVersion.split('/')[1]!, kinds));

  const server = scriptedCluster((call) => {
    const [, root, group, version] = call.request.path.split('/');
    if (version) return other(call);
    if (state.intercept) return state.intercept(call);
    if (group && state.isStarting) return call.refuse(503, {}, 5000);
    if (group && versionsOf(group).length === 0) return call.reply('404 page not found', 404);
    if (group) return call.reply({ kind: 'APIGroup', versions: versionsOf(group) });
    const groups = state.isStarting ? [] : [...new Set(Object.keys(state.apis).map((each) => each.split('/')[0]!))];
    const items =
      root === 'api'
        ? [{ versions: [versionOf('v1', ['Pod po'])] }]
        : groups.map((name) => ({ metadata: { name }, versions: versionsOf(name) }));
    call.reply({ kind: 'APIGroupDiscoveryList', items });
  });
  return { ...server, state, paths: () => server.calls.map(({ request }) => request.path) };
}

function versionOf(version: string, kinds: string[] | 'down') {
  if (kinds === 'down') return { version, freshness: 'Stale' };
  const resources = kinds.map((text) => {
    const [kind, ...shortNames] = text.split(' ');
    return { resource: `${kind!.toLowerCase()}s`, responseKind: { kind }, scope: 'Namespaced', shortNames };
  });
  return { version, resources };
}
