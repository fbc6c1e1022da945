import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { firstValueFrom, throwError, VirtualTimeScheduler } from 'rxjs';
import { clustersFromKubeConfig, KubeConfigError, request } from 'rxkube';
import { recordingLogger } from '../../support/loggers.js';
import { isClosed, kubeConfigOf } from '../clusters.js';

let folder: string;
let path: string;
beforeEach(() => void (path = join((folder = mkdtempSync(join(tmpdir(), 'rxkube-fleet-'))), 'config')));
afterEach(() => rmSync(folder, { recursive: true }));

async function fleetOf(text: string, options = {}) {
  writeFileSync(path, text);
  const [logger, scheduler, lists] = [recordingLogger(), new VirtualTimeScheduler(), []];
  const subscription = clustersFromKubeConfig(path, { logger, scheduler, ...options }).subscribe((list) =>
    lists.push(list),
  );
  // The file is read for real, and each reading ends by scheduling the next.
  const reading = async () => {
    while (scheduler.actions.length === 0) await nextTurn();
  };
  await reading();
  async function poll(times: number): Promise<void> {
    for (let i = 0; i < times; i++) {
      scheduler.flush();
      await reading();
    }
  }
  const names = () => lists.map((list) => list.map(({ name }) => name));
  return { lists, names, poll, subscription, scheduler, entries: logger.entries };
}

describe('clustersFromKubeConfig', () => {
  it('gives each cluster its middleware and user agent', async () => {
    const refuse = ({ cluster, headers }) => throwError(() => new Error(`${cluster} ${headers['user-agent']}`));
    const { lists } = await fleetOf(kubeConfigOf({ west: {} }), { middleware: [refuse], userAgent: 'fleet/1' });
    await expect(request(lists[0][0], { path: '/version' })).rejects.toThrow('west fleet/1');
  });

  it('emits a cluster for each context, once', async () => {
    const fleet = await fleetOf(kubeConfigOf({ west: {}, 'arn:aws:eks:cluster/east': {} }));
    await fleet.poll(3);
    expect(fleet.names()).toEqual([['arn:aws:eks:cluster/east', 'west']]);
  });

  it('takes only the contexts that are asked for', async () => {
    const fleet = await fleetOf(kubeConfigOf({ a: {}, b: {}, c: {} }), { contexts: ['c', 'a', 'a'] });
    expect(fleet.names()).toEqual([['a', 'c']]);
  });

  it('trusts the file to name commands and files', async () => {
    const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'login' };
    const fleet = await fleetOf(kubeConfigOf({ a: { user: { exec } }, b: { user: { tokenFile: 'token' } } }));
    expect(fleet.names()).toEqual([['a', 'b']]);
  });

  it('reports and skips a context that is not usable', async () => {
    const fleet = await fleetOf(kubeConfigOf({ a: { cluster: { server: null } }, b: {} }));
    expect(fleet.names()).toEqual([['b']]);
    expect(fleet.entries.map(({ message }) => message)).toEqual(['The context "a" is skipped']);
  });

  it.each([
    [undefined, 'no such file'],
    ['{', 'not valid YAML'],
    ['\n', 'is empty, or has no field "contexts"'],
    [kubeConfigOf({ east: {} }), 'has no context "west"; it has ["east"]'],
  ])('errors at the start for a file that will not do: %#', async (text, cause) => {
    if (text) writeFileSync(path, text);
    const error = await firstValueFrom(clustersFromKubeConfig(path, { contexts: ['west'] })).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(KubeConfigError);
    expect(error.message).toContain(cause);
  });

  it('follows contexts that come and go, and keeps a Cluster through new credentials', async () => {
    const fleet = await fleetOf(kubeConfigOf({ a: {}, b: {} }));
    writeFileSync(path, kubeConfigOf({ b: { user: { token: 'second-token' } }, c: {} }));
    await fleet.poll(2);
    expect(fleet.names()).toEqual([
      ['a', 'b'],
      ['b', 'c'],
    ]);
    expect(fleet.lists[1][0]).toBe(fleet.lists[0][1]);
    expect(fleet.lists[0].map(isClosed)).toEqual([true, false]);
  });

  it('does not take a half-written file for clusters that left', async () => {
    const whole = kubeConfigOf({ a: {} });
    const fleet = await fleetOf(whole);
    for (const text of ['', whole, whole]) {
      writeFileSync(path, text);
      await fleet.poll(1);
    }
    expect([fleet.names(), fleet.entries]).toEqual([[['a']], []]);
  });

  it.each([
    ['malformed', () => writeFileSync(path, '{')],
    ['missing', () => rmSync(path)],
    ['empty', () => writeFileSync(path, '')],
    ['all comments', () => writeFileSync(path, '---\n# contexts: []\n')],
    ['null', () => writeFileSync(path, 'null\n')],
    ['cut off before its contexts', () => writeFileSync(path, 'apiVersion: v1\nclusters:\n- name: a\n')],
  ])('keeps its clusters while the file is %s, says so once, and follows it afterwards', async (_name, spoil) => {
    const fleet = await fleetOf(kubeConfigOf({ a: {} }));
    spoil();
    await fleet.poll(4);
    expect(fleet.entries).toHaveLength(1);
    writeFileSync(path, kubeConfigOf({ a: {}, b: {} }));
    await fleet.poll(2);
    expect(fleet.names()).toEqual([['a'], ['a', 'b']]);
  });

  it.each(['contexts: []', 'kind: Config\ncontexts: null\n', kubeConfigOf({})])(
    'lets every cluster leave when the file says that it has no contexts: %#',
    async (text) => {
      const fleet = await fleetOf(kubeConfigOf({ a: {} }));
      writeFileSync(path, text);
      await fleet.poll(2);
      expect([fleet.names(), fleet.entries]).toEqual([[['a'], []], []]);
    },
  );

  it('tells onSkipped of a context or a file that is not usable, and when all is well again', async () => {
    const heard = [];
    const onSkipped = (sources) => heard.push(sources);
    const fleet = await fleetOf(kubeConfigOf({ a: { cluster: { server: null } } }), { onSkipped });
    for (const text of ['{', kubeConfigOf({ a: {} })]) {
      writeFileSync(path, text);
      await fleet.poll(2);
    }
    expect(heard).toEqual([['The context "a"'], [`kubeconfig ${path}`], []]);
  });

  it('closes its clusters and stops reading on unsubscription', async () => {
    const fleet = await fleetOf(kubeConfigOf({ a: {} }));
    fleet.subscription.unsubscribe();
    expect([isClosed(fleet.lists[0][0]), fleet.scheduler.actions]).toEqual([true, []]);
  });

  it('throws at the call for a bad argument, and never quotes a kubeconfig', () => {
    expect(() => clustersFromKubeConfig('')).toThrow('the path');
    expect(() => clustersFromKubeConfig(path, { contexts: 'a' })).toThrow('option "contexts"');
    expect(() => clustersFromKubeConfig(kubeConfigOf({ a: {} }))).toThrow(/^(?!.*token).*looks like the content/);
  });
});
