import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as realSleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { inspect } from 'node:util';
import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { ValidatingWebhookConfiguration as Validating } from '../../../src/kinds/index.js';
import { memoryCluster, type MemoryCluster } from '../../../src/testing/index.js';
import { bundlesIn } from '../../../src/webhooks/trust/bundles.js';
import { readCertificates } from '../../../src/webhooks/trust/certificates.js';
import { issueAuthority, issueLeaf } from '../../../src/webhooks/trust/issue.js';
import { Sightings } from '../../../src/webhooks/trust/sightings.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { accepts, base64, trustOptionsOf, useReplicas, validator } from './replicas.js';

useVirtualTime();
const startReplica = useReplicas();

const NOW = Date.UTC(2030, 0);
const SHOP = { name: 'shop' };
const signer = issueAuthority(NOW, 1e9);

function filesOf(authority = signer, host = '127.0.0.1') {
  const { certificate, key } = issueLeaf(authority, [host], NOW);
  return { 'tls.crt': certificate.pem, 'tls.key': key, 'ca.crt': authority.certificate.pem };
}
const files = filesOf();

let cluster: MemoryCluster;
let certDir: string;
beforeEach(() => {
  cluster = memoryCluster();
  certDir = mkdtempSync(join(tmpdir(), 'rxkube-certs-'));
  for (const name of Object.keys(files)) symlinkSync(join('..data', name), join(certDir, name));
});
afterEach(() => rmSync(certDir, { recursive: true }));

/** Changes the files as the kubelet does: it fills a new folder, and points `..data` at it. */
function mount(texts: Record<string, string | Buffer | undefined>): void {
  const folder = mkdtempSync(join(certDir, '..files'));
  for (const [name, text] of Object.entries(texts)) if (text !== undefined) writeFileSync(join(folder, name), text);
  symlinkSync(folder, join(certDir, '..data_tmp'));
  renameSync(join(certDir, '..data_tmp'), join(certDir, '..data'));
}

/** Files are read in real time, so this moves both clocks. */
async function until(check: () => unknown): Promise<void> {
  while (!(await check())) await pass(100).then(() => realSleep(1));
}

const start = (options = {}) => startReplica(cluster, { certDir, hooks: [validator], trustDelay: 5000, ...options });
async function trusted(texts = files as Parameters<typeof mount>[0]) {
  mount(texts);
  const replica = start();
  await until(replica.isTrusted);
  return replica;
}
const stored = async () => (await cluster.direct.get(Validating, SHOP))!;

function install(caBundle: string | undefined, annotations?: Record<string, string>) {
  const { webhooks }: any = trustOptionsOf({ hooks: [validator] }).configurations[0];
  webhooks[0].clientConfig.caBundle = caBundle;
  return cluster.direct.apply(
    Validating,
    { metadata: { ...SHOP, annotations }, webhooks },
    { fieldManager: 'other', force: true },
  );
}

it('serves the files, injects ca.crt, and asks for no Secret', async () => {
  const replica = await trusted();
  expect(replica.credentials()).toMatchObject([{ cert: files['tls.crt'], key: files['tls.key'] }]);
  expect([accepts(await stored(), replica.cert()), replica.complaints()]).toEqual([true, []]);
  expect(cluster.requests.filter(({ kind }) => kind === 'Secret')).toEqual([]);
});

it('serves a renewed leaf of the same CA with no trust delay', async () => {
  mount(files);
  const replica = start({ trustDelay: 1e8 });
  await until(replica.isTrusted);
  const renewed = filesOf();
  mount(renewed);
  await until(() => replica.cert() === renewed['tls.crt']);
});

it('serves the leaf of a new CA once that has been in the bundle for the trust delay, and keeps the old CA', async () => {
  const replica = await trusted();
  const next = filesOf(issueAuthority(NOW, 1e9));
  const mounted = Date.now();
  mount(next);
  await until(() => replica.cert() === next['tls.crt']);
  expect(Date.now() - mounted).toBeGreaterThanOrEqual(5000);
  expect([accepts(await stored(), files['tls.crt']), accepts(await stored(), next['tls.crt'])]).toEqual([true, true]);
});

it.each([
  ['tls.crt and tls.key are missing', { 'tls.crt': undefined, 'tls.key': undefined }],
  ['tls.crt is missing', { 'tls.crt': undefined }],
  ['tls.key is missing', { 'tls.key': undefined }],
  ['tls.crt holds no PEM certificate', { 'tls.crt': files['tls.key'] }],
  ['tls.crt holds a certificate that is cut short', { 'tls.crt': files['tls.crt'] + files['ca.crt'].slice(0, 99) }],
  ['ca.crt holds no PEM certificate', { 'ca.crt': 'oops' }],
  ['tls.key holds no PEM key', { 'tls.key': files['tls.key'].slice(0, 99) }],
  ['tls.key is not the key of', { 'tls.key': signer.key }],
  ['tls.crt is not for 127.0.0.1', filesOf(signer, 'other.example')],
  ['tls.crt is valid only from', filesOf(issueAuthority(NOW - 2000, 1000))],
])('keeps the last good pair, and logs without a key that %s', async (message, change) => {
  const replica = await trusted();
  mount({ ...files, ...change });
  await until(() => replica.complaints().some((line) => line.includes(`in ${certDir}: ${message}`)));
  expect(replica.credentials()).toHaveLength(1);
  expect(inspect(replica.logger.entries, { depth: null })).not.toContain(files['tls.key'].split('\n')[1]);
});

it('writes nothing until the files appear', async () => {
  const replica = start();
  await until(() => replica.complaints().length > 0);
  expect(await stored()).toBeUndefined();
  mount(files);
  await until(replica.isTrusted);
});

it('names a file that cannot be read', async () => {
  mount({ ...files, 'tls.key': undefined });
  mkdirSync(join(certDir, '..data', 'tls.key'));
  const replica = start();
  await until(() => replica.complaints()[0]?.includes('tls.key cannot be read: it is a folder'));
});

it.each([
  ['Windows line ends', (text: string) => text.replaceAll('\n', '\r\n')],
  ['UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['comments before them', (text: string) => `Bag Attributes\n\n${text}`],
])('reads files with %s', async (_, saved) => {
  const replica = await trusted(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)])));
  expect(replica.cert()).toBe(files['tls.crt']);
});

it('sends the whole chain of tls.crt', async () => {
  const chain = files['tls.crt'] + files['ca.crt'];
  expect((await trusted({ ...files, 'tls.crt': chain })).cert()).toBe(chain);
});

it.each([
  ['an annotation asks another injector', undefined, { 'cert-manager.io/inject-ca-from': 'default/shop' }, files],
  ['another manager has put a CA there', base64(issueAuthority(NOW, 1e9).certificate.pem), undefined, files],
  ['there is no ca.crt', undefined, undefined, { ...files, 'ca.crt': undefined }],
])('waits for the bundle and does not write it when %s', async (_, bundle, annotations, texts) => {
  await install(bundle, annotations);
  mount(texts);
  const replica = start();
  await until(() => replica.complaints()[0]?.includes('Waiting for the caBundle'));
  expect([bundlesIn(await stored()), replica.isTrusted()]).toEqual([[bundle ?? ''], false]);
  await install(base64(files['ca.crt']), annotations);
  await until(replica.isTrusted);
});

it('replaces a placeholder that another manager has set', async () => {
  await install('Cg==');
  expect(accepts(await trusted().then(stored), files['tls.crt'])).toBe(true);
});

it('follows at once when another injector has replaced the CA', async () => {
  await install(base64(files['ca.crt']));
  mount(files);
  const replica = start({ trustDelay: 1e8 });
  await until(replica.isTrusted);
  const next = filesOf(issueAuthority(NOW, 1e9));
  await install(base64(next['ca.crt']));
  mount(next);
  await until(() => replica.cert() === next['tls.crt']);
});

it('unsubscribing stops the polling', async () => {
  (await trusted()).stop();
  await pass(1);
  expect(jest.getTimerCount()).toBe(0);
});

it('an empty bundle stands for the public CAs, but only for the files of certDir', () => {
  const chain = readCertificates(rootCertificates[0]);
  const sinceOf = (publicRoots: boolean) => {
    const sightings = new Sightings({ publicRoots });
    sightings.note('a', trustOptionsOf({}).configurations[0] as any, 7);
    return sightings.trustedSince(chain);
  };
  expect([sinceOf(true), sinceOf(false)]).toEqual([7, Infinity]);
});
