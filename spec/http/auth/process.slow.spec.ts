import { describe, expect, it } from '@jest/globals';
import { execFile } from 'node:child_process';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { eventually } from '../../support/eventually.js';
import { authority } from '../support/certificates.js';
import { configOf, useFolder } from '../support/files.js';
import { ca, connectProxy, listen, stubServer } from '../support/servers.js';

const folder = useFolder();

/** Runs `code` in a process of its own, where `request$` is a request with this kubeconfig, and gives its output. */
async function runWith(config: object, code: string, env: object = {}): Promise<string> {
  const script = `
    import { httpTransport } from ${JSON.stringify(new URL('../../../src/http/httpTransport.ts', import.meta.url))};
    const transport = httpTransport({ kubeConfig: ${JSON.stringify(folder.write('config', config))} });
    const request$ = transport.request({ verb: 'get', path: '/version', query: {}, headers: {} }, {});
    ${code}`;
  const args = ['--import=tsx', '--input-type=module', '--eval', script];
  return (await promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } })).stdout.trim();
}

const PRINT_CODE = 'request$.subscribe(({ code }) => console.log(String(code)));';

describe('an authority in NODE_EXTRA_CA_CERTS', () => {
  it('vouches for a server whose kubeconfig names none', async () => {
    const { server } = (await stubServer()).cluster;
    const env = { NODE_EXTRA_CA_CERTS: folder.write('extra.crt', ca.cert) };
    expect(await runWith(configOf({ server }), PRINT_CODE, env)).toBe('200');
  });

  it("vouches for a proxy that the kubeconfig's authority does not know", async () => {
    const [stub, company] = [await stubServer(), authority('company')];
    const proxy = await connectProxy(stub.port, { tls: company.issue('proxy', ['127.0.0.1']) });
    const config = configOf({ ...stub.cluster, 'proxy-url': `https://127.0.0.1:${proxy.port}` });
    const env = { NODE_EXTRA_CA_CERTS: folder.write('extra.crt', company.cert) };
    expect(await runWith(config, PRINT_CODE, env)).toBe('200');
  });
});

describe('a process', () => {
  const userWith = (script: string) => ({ exec: { command: process.execPath, args: ['--eval', script] } });

  it('stays alive while a request waits for its plugin', async () => {
    const user = userWith(`setTimeout(() => console.log('status: { token: abc }'), 100)`);
    expect(await runWith(configOf((await stubServer()).cluster, user), PRINT_CODE)).toBe('200');
  });

  it('exits though a plugin that nobody waits for still runs, and kills it', async () => {
    // The plugin lives for as long as this connection does.
    const plugin = await listen(createServer((socket) => (folder.write('started', ''), socket.resume())));
    const user = userWith(`net.connect(${plugin.port}, '127.0.0.1')`);
    const giveUp = `
      const { existsSync } = await import('node:fs');
      const request = request$.subscribe();
      while (!existsSync(${JSON.stringify(folder.path('started'))})) await new Promise((go) => setTimeout(go, 10));
      request.unsubscribe();
      // Unreferenced, so it fires only in a process that something else keeps alive.
      setTimeout(() => console.log('still alive'), 20_000).unref();`;
    expect(await runWith(configOf((await stubServer()).cluster, user), giveUp)).toBe('');
    await eventually(() => plugin.open.size === 0);
  });
});
