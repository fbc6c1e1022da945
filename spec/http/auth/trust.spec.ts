import { describe, expect, it } from '@jest/globals';
import { createServer } from 'node:https';
import { configOf, useFolder } from '../support/files.js';
import { connectProxy, listen } from '../support/servers.js';
import { ask, open } from '../support/transports.js';
import { TRUST_CASES } from '../support/trustCases.js';

const folder = useFolder();

describe.each(TRUST_CASES)('with %s as the authority, trust is %p', (_, isTrusted, authority, tls) => {
  const serve = (pair = tls) => listen(createServer(pair, (_request, response) => response.end('{}')));
  const outcomeOf = (options: object) =>
    ask(open(options)).then(
      () => 'trusted',
      ({ message }) => message,
    );
  const expected = expect.stringMatching(isTrusted ? /^trusted$/ : /^No reply from .*(cert|purpose)/i);

  it('in a pod', async () => {
    folder.write('ca.crt', authority);
    folder.write('token', 'abc');
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: `${(await serve()).port}` };
    expect(await outcomeOf({ machine: { env, serviceAccount: folder.path() } })).toEqual(expected);
  });

  it('for a proxy', async () => {
    const proxy = await connectProxy((await serve()).port, { tls });
    const cluster = {
      server: 'https://127.0.0.1:6443',
      'proxy-url': `https://127.0.0.1:${proxy.port}`,
      'certificate-authority': folder.write('ca.crt', authority),
    };
    expect(await outcomeOf({ kubeConfig: folder.write('config', configOf(cluster)) })).toEqual(expected);
    expect(proxy.targets).toHaveLength(isTrusted ? 1 : 0);
  });
});
