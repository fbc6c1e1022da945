import { describe, expect, it } from '@jest/globals';
import { delimiter } from 'node:path';
import { findProfile } from '../../src/kubeconfig/findProfile.js';
import { KubeConfigError } from '../../src/model/errors/errors.js';
import { configOf, useFolder } from '../http/support/files.js';
import { failureOf } from '../support/failures.js';

const folder = useFolder();
const inPod = { KUBERNETES_SERVICE_HOST: 'pod', KUBERNETES_SERVICE_PORT: '6443' };
const find = (env: Record<string, string>, context?: string) =>
  findProfile({ env, home: folder.path('home'), serviceAccount: folder.path('account') }, context);
const hostOf = async (env: Record<string, string>, context?: string) => (await find(env, context)).server.url.hostname;
const at = (host: string, name?: string) => configOf({ server: `https://${host}` }, {}, {}, name);
const list = (...paths: string[]) => ({ KUBECONFIG: paths.join(delimiter) });

describe('findProfile', () => {
  it('prefers KUBECONFIG to the home folder, and that to the service account', async () => {
    folder.write('account/token', 'abc');
    expect(await hostOf(inPod)).toBe('pod');
    folder.write('home/.kube/config', at('home'));
    expect(await hostOf({ ...inPod, KUBECONFIG: '' })).toBe('home');
    expect(await hostOf({ ...inPod, ...list(folder.write('named', at('named'))) })).toBe('named');
  });

  it('lets the first file win a name and the current context', async () => {
    const env = list(folder.write('a', at('a')), folder.write('b', at('b')), folder.write('c', at('c', 'other')));
    expect([await hostOf(env), await hostOf(env, 'other')]).toEqual(['a', 'c']);
  });

  it('joins a context from entries of several files, each with paths from its own folder', async () => {
    const { users, ...rest } = configOf({ server: 'https://a', 'certificate-authority': 'ca' }, { tokenFile: 'token' });
    const { server, user } = await find(list(folder.write('one/config', rest), folder.write('two/config', { users })));
    expect(server.ca).toMatchObject({ path: folder.path('one/ca') });
    expect(user.tokenFile).toMatchObject({ path: folder.path('two/token') });
  });

  it('skips missing and empty entries of KUBECONFIG, but not a malformed file', async () => {
    const good = folder.write('good', at('good'));
    expect(await hostOf(list('', folder.path('none'), folder.write('empty', ''), good))).toBe('good');
    await expect(find(list(good, folder.write('bad', '[')))).rejects.toThrow(`${folder.path('bad')} is not valid YAML`);
  });

  it('says where it looked, and guesses no address', async () => {
    const error = await failureOf(find({}));
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).toBe(
      `Found no cluster: KUBECONFIG is not set; ${folder.path('home/.kube/config')} does not exist; ` +
        'this is no pod, as KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set',
    );
  });

  it('does not fall back to the home folder when KUBECONFIG names no file that exists', async () => {
    folder.write('home/.kube/config', at('home'));
    await expect(find(list(folder.path('none')))).rejects.toThrow(`KUBECONFIG, ${folder.path('none')} does not exist`);
  });

  it('does not quote a KUBECONFIG that holds a kubeconfig', async () => {
    const { message } = await failureOf(find({ KUBECONFIG: 'users:\n- user:\n    token: hunter2' }));
    expect(message).toBe('KUBECONFIG looks like the content of a kubeconfig; it must be the path of a file');
  });

  it('does not pick a context when none is current', async () => {
    folder.write('home/.kube/config', { ...at('home'), 'current-context': '' });
    await expect(find({})).rejects.toThrow('has no current-context; its contexts are "main"');
  });

  it('never takes the service account for a context that was asked for', async () => {
    folder.write('account/token', 'abc');
    await expect(find(inPod, 'staging')).rejects.toThrow('Found no kubeconfig with the context "staging"');
  });

  it('says so when a pod has no token', async () => {
    await expect(find(inPod)).rejects.toThrow(`${folder.path('account/token')} does not exist`);
  });

  it("takes a pod's namespace from POD_NAMESPACE, else from its file", async () => {
    folder.write('account/token', 'abc');
    expect((await find(inPod)).namespace).toBe('default');
    folder.write('account/namespace', 'shop\n');
    expect((await find(inPod)).namespace).toBe('shop');
    expect((await find({ ...inPod, POD_NAMESPACE: 'other' })).namespace).toBe('other');
  });

  it("accepts an IPv6 address for a pod's API server", async () => {
    folder.write('account/token', 'abc');
    expect(await hostOf({ ...inPod, KUBERNETES_SERVICE_HOST: '::1' })).toBe('[::1]');
  });
});
