import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { firstValueFrom, ReplaySubject, Subscription } from 'rxjs';
import { Namespace, Pod } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { podChecker } from '../../demos/dashboard/operator.js';
import { podsOf } from '../../demos/dashboard/pods.js';
import { serveDashboard } from '../../demos/dashboard/server.js';
import { viewsOf } from '../../demos/dashboard/view.js';
import { eventually } from '../support/eventually.js';
import { recordingLogger } from '../support/loggers.js';
import { executablePath, launchChromium, startDemo } from './dashboardBrowser.js';
import { eventsIn, pod, stuck } from './dashboardClient.js';

if (!executablePath) {
  const cause = 'there is no chromium on PATH';
  if (process.env.RXKUBE_NO_SKIPS) throw new Error(`The dashboard's browser specs cannot run: ${cause}`);
  process.stderr.write(`The dashboard's browser specs were skipped: ${cause}\n`);
}

(executablePath ? describe : describe.skip)('the dashboard in a browser', () => {
  let browser: Browser, page: Page, server: Subscription, cleanUps: Subscription, cluster, complaints: string[];

  const shows = (selector, ...texts) =>
    eventually(async () => expect(await page.locator(selector).allTextContents()).toEqual(texts));
  const PHASES = '#namespaces :is(.name, .phases span:not(:empty))';
  const setStatus = async (namespace, name, status) =>
    cluster.direct.patchStatus(Pod, await cluster.direct.get(Pod, { namespace, name }), status);

  function serve(objects, { name = 'test', port = 0 } = {}): Promise<string> {
    cluster = memoryCluster({ name, objects, logger: recordingLogger() });
    const url$ = new ReplaySubject<string>();
    const pods$ = podsOf(cluster);
    server = serveDashboard(viewsOf(cluster, pods$, podChecker(pods$)), port).subscribe(url$);
    cleanUps.add(server);
    return firstValueFrom(url$);
  }

  async function open(objects, name?: string): Promise<void> {
    await page.goto(await serve(objects, { name }));
    await shows('#state, #pods', 'live', String(objects.length));
  }

  async function openDemo(...flags: string[]) {
    const { child, url } = startDemo(...flags);
    cleanUps.add(() => child.kill('SIGKILL'));
    await page.goto(await url);
    return child;
  }

  /** Opens the page through a proxy, whose `mode` says what becomes of each request for events from then on. */
  async function openByProxy(objects, mode: 'pass' | '502' | 'hold' | 'first event only') {
    const target = await serve(objects);
    // Once the server is live, the first event of every stream says so.
    const [events] = await once(get(`${target}events`), 'response');
    for await (const { summary } of eventsIn(events)) if (summary?.watch === 'live') break;
    events.destroy();

    const state = { mode, streams: 0, cut: () => proxy.closeAllConnections() };
    const proxy = createServer((request, response) => {
      const mode = request.url === '/events' ? state.mode : 'pass';
      if (request.url === '/events') state.streams++;
      if (mode === '502') response.writeHead(502).end('Bad Gateway');
      if (mode === '502' || mode === 'hold') return;
      const upstream = get(new URL(request.url!, target), (reply) => {
        response.writeHead(reply.statusCode!, reply.headers);
        if (mode === 'pass') reply.pipe(response);
        else reply.once('data', (event) => response.write(event));
      });
      upstream.on('error', () => response.destroy());
      response.on('close', () => upstream.destroy());
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    cleanUps.add(() => proxy.close().closeAllConnections());
    await page.goto(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/`);
    await shows('#state', 'live');
    return state;
  }

  async function stopTheClock(): Promise<void> {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
  }

  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());

  beforeEach(async () => {
    complaints = [];
    cleanUps = new Subscription();
    page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
  });
  afterEach(async () => {
    await page.close();
    cleanUps.unsubscribe();
  });

  describe('counts', () => {
    it('each phase of each namespace, in words', async () => {
      const three = (namespace, phase) => ['a', 'b', 'c'].map((name) => pod(namespace, name, { phase }));
      await open([...three('x', 'Failed'), ...three('y', 'Pending'), ...three('z', 'Succeeded')]);
      await shows(PHASES, 'x', '3 Failed', 'y', '3 Pending', 'z', '3 Succeeded');
      await shows('dd:visible', '9', '0', '3', '3', '3', '6', '0', '3');

      await setStatus('x', 'a', { phase: 'Unknown' });
      await shows(PHASES, 'x', '2 Failed', '1 Unknown', 'y', '3 Pending', 'z', '3 Succeeded');
      await shows('#Unknown:visible', '1');
      const widthOf = async (phase) => (await page.locator(`.bar .${phase}`).first().boundingBox())!.width;
      expect((await widthOf('Failed')) / (await widthOf('Unknown'))).toBeCloseTo(2, 1);
      expect(complaints).toEqual([]);
    });

    it('namespaces as they come and go, in the order of their names', async () => {
      await open([pod('9', 'a'), pod('10', 'a'), pod('shop', 'a'), pod('mail', 'a')]);
      await cluster.delete(Pod, { namespace: 'mail', name: 'a' });
      await cluster.create(Namespace, { metadata: { name: 'constructor' } });
      const spec = { containers: [{ name: 'web', image: 'example.com/web:1' }] };
      await cluster.create(Pod, { metadata: { namespace: 'constructor', name: 'a' }, spec });
      await shows('#namespaces .name', '10', '9', 'constructor', 'shop');
      await cluster.delete(Pod, { namespace: 'constructor', name: 'a' });
      await shows('#namespaces .name', '10', '9', 'shop');
    });

    it('10,000 pods, and goes on following them', async () => {
      await openDemo('--pods', '10000');
      const countOf = async (id) => Number((await page.textContent(id))!.replace(',', ''));
      await eventually(async () => expect(await countOf('#pods')).toBeGreaterThan(9_900));
      await eventually(async () => expect(await page.locator('#namespaces li').count()).toBeGreaterThan(990));
      await eventually(async () => expect(await countOf('#done')).toBeGreaterThan(10_100));
    });
  });

  it("follows one of the demo's pods through failure, retry and success", async () => {
    await openDemo();
    await eventually(async () => {
      const story = page.locator('#stories > li', { has: page.locator('.done', { hasText: 'Running' }) }).last();
      expect((await story.locator('.type, .text').allTextContents()).join(' ')).toMatch(
        /^retrying Attempt 1: Cannot pull \S+ retrying Attempt 2: .* done Running$/,
      );
    });
  });

  describe('an update', () => {
    it('touches only the rows and text that changed', async () => {
      await open([pod('mail', 'a', { phase: 'Failed' }), pod('shop', 'a'), pod('shop', 'b')]);
      await shows('#done, #failed', '2', '1');
      const touched = await page.evaluateHandle(() => {
        const names = new Set<string>();
        new MutationObserver((records) => {
          for (const { id, className, localName, parentElement } of records.map(({ target }) => target as Element)) {
            names.add(
              id || `${parentElement!.closest('li')?.firstElementChild!.textContent} ${localName}.${className}`,
            );
          }
        }).observe(document.querySelector('main')!, {
          subtree: true,
          childList: true,
          attributes: true,
          characterData: true,
        });
        return names;
      });
      await setStatus('shop', 'b', { phase: 'Succeeded' });
      await shows('#Succeeded, #done', '1', '3');
      expect(await touched.evaluate((names) => [...names].sort())).toEqual([
        'Running',
        'Succeeded',
        'done',
        'shop i.Running',
        'shop i.Succeeded',
        'shop span.Running',
        'shop span.Succeeded',
      ]);
    });

    it.each([
      ['#namespaces .name', 'shop'],
      ['#stories .name', 'shop/a'],
    ])('leaves %s selected, and so does a new connection', async (selector, name) => {
      const proxy = await openByProxy([pod('shop', 'a', stuck('no image')), pod('shop', 'b')], 'pass');
      await page.locator(selector).selectText();
      await setStatus('shop', 'b', { phase: 'Failed' });
      await shows('#stories .name', 'shop/b', 'shop/a');
      proxy.cut();
      await setStatus('shop', 'a', { phase: 'Running', containerStatuses: [] });
      await shows('#stories .done .text, #Running', '1', 'Running');
      expect(await page.evaluate('getSelection().toString()')).toBe(name);
    });
  });

  describe('text', () => {
    it('from the cluster stays text', async () => {
      const message = '<img src="icon.svg" onload="document.title = 1"> &amp;\n\ndata: {}\n</li><script>1</script>';
      await open([pod('shop', 'a', { phase: 'Failed', message })], '<b>one</b>');
      await shows('#stories .text', `Attempt 1: ${message}`);
      await shows('#cluster', '<b>one</b> cluster');

      cluster.faults.fail({}, { code: 403, message });
      cluster.faults.dropWatches();
      await eventually(async () => expect(await page.locator('#problem').textContent()).toContain('<img src'));
      expect(await page.locator('body :is(img, script, b)').count()).toBe(0);
      expect(complaints).toEqual([]);
    });

    it('could not be turned into markup by a later edit', async () => {
      await open([]);
      await expect(page.evaluate("document.body.innerHTML = '<b>bold</b>'")).rejects.toThrow('TrustedHTML');
    });

    it('fits 360 px without a break inside a word of a name, whatever its length', async () => {
      await page.setViewportSize({ width: 360, height: 640 });
      const failed = { phase: 'Failed', message: 'm'.repeat(5_000) };
      const long = pod(
        'observability-production-europe-monitoring',
        'prometheus-alertmanager-7d9f8b6c5d-x2x4q',
        failed,
      );
      await open([long, pod('n'.repeat(63), 'p'.repeat(253), failed)], 'c'.repeat(99));
      await shows('#failed', '2');
      const found = await page.evaluate(() => {
        const names = [...document.querySelectorAll('#namespaces .name, #stories .name span')];
        const words = names.flatMap(({ firstChild }) =>
          [...firstChild!.textContent!.matchAll(/\w+/g)].map(({ 0: word, index }) => {
            const range = new Range();
            range.setStart(firstChild!, index);
            range.setEnd(firstChild!, index + word.length);
            return { word, lines: new Set([...range.getClientRects()].map(({ top }) => top)).size };
          }),
        );
        return {
          words: words.length,
          broken: words.filter(({ lines }) => lines !== 1),
          scrolling: [...document.querySelectorAll('html, section, ul, li')]
            .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
            .map(({ localName }) => localName),
        };
      });
      expect(found).toEqual({ words: 15, broken: [], scrolling: [] });
    });

    it.each(['light', 'dark'] as const)('has a contrast of 4.5, and each bar of 3, in %s', async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      const phases = ['Running', 'Pending', 'Succeeded', 'Failed', 'Unknown'];
      await open([...phases.map((phase, i) => pod('shop', `p${i}`, { phase })), pod('shop', 'a', stuck('no image'))]);
      await shows('#stories li li:first-child .type >> nth=1', expect.any(String));
      await setStatus('shop', 'a', { containerStatuses: [] });
      await shows('#stories .done .type', 'done');
      cluster.faults.outage();
      await shows('#state', 'watch broken');

      const { texts, bars, faded } = await page.evaluate(() => {
        const behind = (element: Element): string => {
          const { backgroundColor } = getComputedStyle(element);
          return backgroundColor === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement!) : backgroundColor;
        };
        const all = [...document.querySelectorAll('body *')];
        return {
          texts: all
            .filter((each) => each.textContent!.trim())
            .map((each) => [getComputedStyle(each).color, behind(each)]),
          bars: all.filter((each) => each.matches('.bar i')).map((each) => [behind(each), behind(each.parentElement!)]),
          faded: all.filter((each) => getComputedStyle(each).opacity !== '1').length,
        };
      });
      expect([bars.length, faded]).toEqual([5, 0]);
      expect(Math.min(...bars.map(contrastOf))).toBeGreaterThanOrEqual(3);
      expect(Math.min(...texts.map(contrastOf))).toBeGreaterThanOrEqual(4.5);
    });
  });

  describe('notices and recovers from', () => {
    it('a broken watch, during which the last counts stand', async () => {
      await open([pod('shop', 'a')]);
      const mend = cluster.faults.outage();
      await shows(
        '#state, #problem, #Running',
        'watch broken',
        expect.stringContaining('cannot watch the cluster'),
        '1',
      );
      await setStatus('shop', 'a', { phase: 'Succeeded' });
      mend();
      await shows('#state, #problem, #Running', 'live', '', '0');
    });

    it('a frozen server', async () => {
      const child = await openDemo();
      await shows('#state', 'live');
      child.kill('SIGSTOP');
      await shows('#state, #problem', 'offline', expect.stringContaining('does not answer'));
      child.kill('SIGCONT');
      await shows('#state, #problem', 'live', '');
    });

    it('six seconds of silence, also while it connects', async () => {
      await stopTheClock();
      const proxy = await openByProxy([pod('shop', 'a')], 'first event only');
      proxy.mode = 'hold';
      await page.clock.runFor(5_999);
      expect(await page.textContent('#state')).toBe('live');
      await page.clock.runFor(1);
      expect(await page.textContent('#state')).toBe('offline');
      await page.clock.runFor(1_000);
      await eventually(() => proxy.streams === 2);
      proxy.mode = 'pass';
      await page.clock.runFor(7_000);
      await shows('#state', 'live');
    });

    it("a proxy's 502s", async () => {
      const proxy = await openByProxy([pod('shop', 'a')], 'pass');
      proxy.mode = '502';
      const { streams } = proxy;
      proxy.cut();
      await eventually(() => proxy.streams >= streams + 2);
      await shows('#state', 'offline');
      await setStatus('shop', 'a', { phase: 'Succeeded' });
      proxy.mode = 'pass';
      await shows('#state, #Succeeded', 'live', '1');
    });

    it('a restart of the server, and keeps no stale row', async () => {
      await open([pod('mail', 'a', { phase: 'Failed' }), pod('shop', 'a', stuck('old'))]);
      await shows('#stories > li:has-text("shop/a") li:nth-child(2) .type', 'retrying');
      server.unsubscribe();
      await shows('#state', 'offline');
      await serve([pod('shop', 'a', { phase: 'Failed', message: 'new' })], { port: Number(new URL(page.url()).port) });
      await shows(`#state, #pods, ${PHASES}`, 'live', '1', 'shop', '1 Failed');
      await shows('#stories :is(.name, .text)', 'shop/a', 'Attempt 1: new');
    });
  });

  it('keeps its connection for as long as events come', async () => {
    await stopTheClock();
    const proxy = await openByProxy([pod('shop', 'a')], 'pass');
    for (const phase of ['Succeeded', 'Pending', 'Failed']) {
      await page.clock.runFor(5_000);
      await setStatus('shop', 'a', { phase });
      await shows(`#state, #${phase}`, 'live', '1');
    }
    expect(proxy.streams).toBe(1);
  });
});

/** The contrast ratio of WCAG 2, between two colours of the form `rgb(1, 2, 3)`. */
function contrastOf(colours: string[]): number {
  const luminances = colours.map((colour) => {
    const [red, green, blue] = /^rgb\((\d+), (\d+), (\d+)\)$/
      .exec(colour)!
      .slice(1)
      .map((channel) => Number(channel) / 255)
      .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  });
  return (Math.max(...luminances) + 0.05) / (Math.min(...luminances) + 0.05);
}
