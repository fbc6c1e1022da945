import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { chromium, type Browser, type Page } from 'playwright-core';
import { firstValueFrom, ReplaySubject, type Subscription } from 'rxjs';
import { Pod } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { podChecker } from '../../demos/dashboard/operator.js';
import { podsOf } from '../../demos/dashboard/pods.js';
import { serveDashboard } from '../../demos/dashboard/server.js';
import { viewsOf } from '../../demos/dashboard/view.js';
import { findBinary } from '../../src/testing/controlPlane/binaries.js';
import { eventually } from '../support/eventually.js';
import { recordingLogger } from '../support/loggers.js';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome'].map(findBinary).find(Boolean);
if (!executablePath) {
  const cause = 'there is no chromium on PATH';
  if (process.env.RXKUBE_NO_SKIPS) throw new Error(`The dashboard's browser specs cannot run: ${cause}`);
  process.stderr.write(`The dashboard's browser specs were skipped: ${cause}\n`);
}

(executablePath ? describe : describe.skip)('the dashboard in a browser', () => {
  let browser: Browser, page: Page, server: Subscription, cluster, complaints: string[];

  const pod = (namespace, name, status: object = { phase: 'Running' }) =>
    fixture(Pod, { metadata: { namespace, name }, status });
  const shows = (selector, ...texts) =>
    eventually(async () => expect(await page.locator(selector).allTextContents()).toEqual(texts));

  function serve(port?: number): Promise<string> {
    const url$ = new ReplaySubject<string>();
    const pods$ = podsOf(cluster);
    server = serveDashboard(viewsOf(cluster, pods$, podChecker(pods$)), port).subscribe(url$);
    return firstValueFrom(url$);
  }

  async function open(objects, name = 'test'): Promise<void> {
    cluster = memoryCluster({ name, objects, logger: recordingLogger() });
    await page.goto(await serve());
    await shows('#state', 'live');
  }

  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath,
      // Chromium does not start as root with its sandbox.
      chromiumSandbox: process.getuid?.() !== 0,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-gpu',
        '--disable-quic',
        '--disable-sync',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    });
  });
  afterAll(() => browser?.close());

  beforeEach(async () => {
    complaints = [];
    page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
  });
  afterEach(async () => {
    await page.close();
    server?.unsubscribe();
  });

  it('shows pods and outcomes, and follows the cluster', async () => {
    await open([pod('shop', 'a'), pod('shop', 'b', { phase: 'Pending' }), pod('mail', 'c')]);
    await shows('#namespaces :is(.name, .count)', 'mail', '1', 'shop', '2');
    await shows('#pods, #running, #not-running, #done, #retrying, #failed', '3', '2', '1', '3', '0', '0');
    const widthOf = async (row) => (await page.locator('.bar .running').nth(row).boundingBox())!.width;
    expect(await widthOf(0)).toBeCloseTo((await page.locator('.bar').first().boundingBox())!.width / 2, 0);

    await cluster.delete(Pod, { namespace: 'mail', name: 'c' });
    await shows('#namespaces :is(.name, .count)', 'shop', '2');
    await shows('#latest li:first-child span', 'done', 'mail/c', 'Deleted');
    expect(complaints).toEqual([]);
  });

  it('shows text from the cluster as text', async () => {
    const message = '<img src="icon.svg" onload="document.title = 1"> &amp;\n\ndata: {}\n</li><script>1</script>';
    await open([pod('shop', 'a', { phase: 'Failed', message })], '<b>one</b>');
    await shows('#latest .detail', message);
    await shows('#cluster', '<b>one</b> cluster');

    cluster.faults.fail({}, { code: 403, message });
    cluster.faults.dropWatches();
    await eventually(async () => expect(await page.locator('#problem').textContent()).toContain('<img src'));
    expect(await page.locator('body :is(img, script, b)').count()).toBe(0);
    expect(complaints).toEqual([]);
  });

  it('fits a narrow window, whatever the length of a name or a message', async () => {
    await page.setViewportSize({ width: 360, height: 640 });
    await open([pod('n'.repeat(63), 'p'.repeat(253), { phase: 'Failed', message: 'm'.repeat(5_000) })]);
    await shows('#failed', '1');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  });

  it('has a policy under which a later edit could not turn text into markup', async () => {
    await open([]);
    await expect(page.evaluate("document.body.innerHTML = '<b>bold</b>'")).rejects.toThrow('TrustedHTML');
  });

  it('says that the watch is failing, keeps the last counts, and recovers', async () => {
    await open([pod('shop', 'a')]);
    const mend = cluster.faults.outage();
    await shows('#state, #pods', 'retrying', '1');
    mend();
    await shows('#state, #problem', 'live', '');
  });

  it('says that its server is gone, and connects again when it is back', async () => {
    await open([pod('shop', 'a')]);
    server.unsubscribe();
    await shows('#state', 'offline');
    await cluster.delete(Pod, { namespace: 'shop', name: 'a' });
    await serve(Number(new URL(page.url()).port));
    await shows('#state, #pods', 'live', '0');
  });
});
