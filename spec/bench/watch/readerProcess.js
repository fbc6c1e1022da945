// One library watching one kind, in a plain Node process. It measures itself, as reader.ts asks.
import { readFileSync } from 'node:fs';
import { setInterval } from 'node:timers';
import { setImmediate as nextTurn } from 'node:timers/promises';

const [contender, kind] = process.argv.slice(2);
const [library, variant] = contender.split(' with ');
const { watch } = await import(`./libraries/${library}.js`);
const now = () => globalThis.performance.now();

let step;
let tickedAt = now();

function tick() {
  if (step) step.stall = Math.max(step.stall, now() - tickedAt);
  tickedAt = now();
}
setInterval(tick, 10);

function onChange(object) {
  if (!step) throw new Error(`${library} reported a change that did not happen`);
  step.versionSum += Number(object.metadata.resourceVersion);
  if (++step.seen < step.changes) return;
  tick();
  const { user, system } = process.cpuUsage(step.cpu);
  const { startedAt, stall, versionSum } = step;
  step = undefined;
  process.send({ time: now() - startedAt, cpu: (user + system) / 1000, stall, versionSum, last: object });
}

// On Linux `maxRSS` starts at the size of the parent, which holds all the recorded bytes.
function peakResident() {
  const status = process.platform === 'linux' ? readFileSync('/proc/self/status', 'utf8') : '';
  return 1024 * (/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
}

const commands = {
  expect(changes) {
    process.send('ready');
    tickedAt = now();
    step = { changes, seen: 0, versionSum: 0, stall: 0, cpu: process.cpuUsage(), startedAt: now() };
    // Kept in a global, so that the library's cache stays reachable.
    globalThis.watching ??= watch(JSON.parse(kind), onChange, variant);
  },
  async memory() {
    const peak = peakResident();
    for (let pass = 0; pass < 2; pass++) {
      await nextTurn();
      globalThis.gc();
    }
    const { heapUsed, external } = process.memoryUsage();
    process.send({ peak, held: heapUsed + external });
  },
};

process.on('message', ([command, argument]) => commands[command](argument));
process.on('disconnect', () => process.exit());
process.send('loaded');
