import { expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import {
  CustomResourceDefinition,
  MutatingWebhookConfiguration as Mutating,
  Secret,
  ValidatingWebhookConfiguration as Validating,
} from '../../../src/kinds/index.js';
import { watchOne } from '../../../src/index.js';
import { memoryCluster } from '../../../src/testing/index.js';
import { covers, readCertificates } from '../../../src/webhooks/trust/certificates.js';
import { silentLogger } from '../../support/loggers.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { accepts, base64, definitionOf, useReplicas } from './replicas.js';

// Whatever replicas start, crash or fall behind, and whatever becomes of the Secret and of their requests:
//
// 1. A replica that has said "trusted" serves a leaf for its own address, which every bundle accepts.
// 2. When it changes its leaf, an API server that is almost a trust delay behind accepts the new one too.
// 3. Once the faults end, all replicas serve one leaf, and nothing more is written but the claims of replicas whose
//    addresses differ from the configurations'.
//
// No fault outlasts a third of a lifetime, after which any leaf expires.

useVirtualTime();
const start = useReplicas();

const LIFETIME = 600_000;
const TRUST_DELAY = 20_000;
const SECRET = { namespace: 'default', name: 'shop-webhook-tls' };
const HOLDERS = [
  [Mutating, 'shop'],
  [Validating, 'shop'],
  [CustomResourceDefinition, 'things.example.com'],
] as const;

const aKind = fc.constantFrom<any>(Secret, ...HOLDERS.map(([kind]) => kind));
const anAction = fc.oneof(
  fc.record({ type: fc.constant('start'), host: fc.constantFrom('127.0.0.1', '127.0.0.2', 'localhost') }),
  fc.record({ type: fc.constant('crash'), index: fc.nat(2) }),
  fc.record({ type: fc.constant('delete') }),
  fc.record({ type: fc.constant('damage'), key: fc.constantFrom('ca.crt', 'ca.key', 'tls.crt', 'tls.key') }),
  fc.record({
    type: fc.constantFrom('fail', 'loseReply', 'hang'),
    verb: fc.constantFrom('get', 'patch', 'create'),
    kind: aKind,
  }),
  fc.record({ type: fc.constant('delayEvents'), kind: aKind }),
);
/** Each round has faults for up to 100 s, and then peace for long enough to finish a renewal. */
const aRound = fc.record({
  steps: fc.array(fc.tuple(anAction, fc.constantFrom(0, 1, 100, 10_000, TRUST_DELAY)), { minLength: 2, maxLength: 5 }),
  peace: fc.constantFrom(60_000, 200_000, 370_000, 395_000),
});

async function play(rounds): Promise<void> {
  jest.setSystemTime(Date.UTC(2030, 0));
  const cluster = memoryCluster({
    logger: silentLogger,
    objects: [definitionOf('example.com', 'https://127.0.0.1/convert')],
  });
  const histories = HOLDERS.map(([kind, name]) => {
    const history: { time: number; holder: unknown }[] = [];
    watchOne(cluster.direct, kind as any, { name }).subscribe((holder) => history.push({ time: Date.now(), holder }));
    return history;
  });
  const isAccepted = (cert: string, lag: number) =>
    histories.every((history) => accepts(history.findLast(({ time }) => time <= Date.now() - lag)?.holder, cert));
  const violations: string[] = [];
  let replicas: (ReturnType<typeof start> & { host: string })[] = [];

  function startAt(host: string): void {
    const options = { certificateLifetime: LIFETIME, trustDelay: TRUST_DELAY, definitions: [HOLDERS[2][1]] };
    const replica = start(cluster, { ...options, address: { url: `https://${host}` } }, (event) => {
      if (event.type !== 'credentials' || !replica.isTrusted()) return;
      // A leaf of the CA that the replica began with is as good as its first, however lately that was injected.
      const [before, after] = replica
        .credentials()
        .slice(-2)
        .map(({ cert }) => readCertificates(cert)[0].x509.issuer);
      if (!isAccepted(event.cert, before === after ? 0 : TRUST_DELAY - 1)) violations.push('switched too early');
    });
    replicas.push({ ...replica, host });
  }

  async function act({ type, host, index, key, verb, kind }): Promise<unknown> {
    if (type === 'start') return replicas.length < 3 && startAt(host);
    if (type === 'crash') return replicas.splice(index, 1)[0]?.stop();
    if (type === 'delete') return cluster.direct.delete(Secret, SECRET);
    if (type === 'damage')
      return cluster.direct.patch(Secret, SECRET, { data: { [key]: base64('oops') } }).catch(() => 0);
    return type === 'delayEvents'
      ? cluster.faults.delayEvents(Infinity, { kind })
      : cluster.faults[type]({ verb, kind });
  }

  async function wait(time: number): Promise<void> {
    for (let left = time; left >= 0; left -= TRUST_DELAY) {
      await pass(Math.min(left, TRUST_DELAY));
      for (const { cert, host } of replicas.filter((replica) => replica.isTrusted())) {
        if (!isAccepted(cert(), 0)) violations.push('serves a leaf that is not trusted');
        if (!covers(readCertificates(cert())[0], host)) violations.push('serves a leaf for another address');
      }
    }
  }

  try {
    startAt('127.0.0.1');
    for (const { steps, peace } of rounds) {
      for (const [action, pause] of steps) await act(action).then(() => wait(pause));
      cluster.faults.clear();
      if (replicas.length === 0) startAt('127.0.0.1');
      await wait(peace);
    }
    // The entries may be those of a replica that has crashed.
    await wait(120_000);
    // A renewal may be under way, so one of the next few spans is quiet.
    const mayClaim = new Set(replicas.map(({ host }) => host)).size > 1;
    const isClaim = (kind) => mayClaim && kind.endsWith('WebhookConfiguration');
    const isAtRest = () =>
      cluster.requests.every(({ verb, kind }) => ['get', 'list', 'watch'].includes(verb) || isClaim(kind)) &&
      replicas.every((replica) => replica.isTrusted() && replica.cert() === replicas[0].cert());
    for (let span = 0; span < 4 && !isAtRest(); span++) {
      cluster.clearRequests();
      await wait(3 * TRUST_DELAY);
    }
    expect({ violations, isAtRest: isAtRest() }).toEqual({ violations: [], isAtRest: true });
  } finally {
    for (const replica of replicas) replica.stop();
    replicas = [];
    cluster.close();
    cluster.direct.close();
  }
}

it('no replica serves a leaf that the API server does not trust, and all come to rest', async () => {
  await fc.assert(fc.asyncProperty(fc.array(aRound, { minLength: 3, maxLength: 5 }), play), {
    seed: 1,
    numRuns: 25,
    endOnFailure: true,
  });
}, 600_000);
