import { afterAll, describe, expect, test } from '@jest/globals';
import { httpTransport } from '../../../src/http/httpTransport.js';
import type { Transport } from '../../../src/model/transport.js';
import { MemoryServer } from '../../../src/testing/memory/memoryServer.js';
import { memoryTransport } from '../../../src/testing/memory/memoryTransport.js';
import { lifeOf, SAMPLES } from '../../conformance/differential/samples.js';
import { runSequence } from '../../conformance/differential/sequence.js';
import { REAL_DEFINITIONS } from '../../conformance/kinds.js';
import { usePlane } from '../support/plane.js';

/** `RXKUBE_SEQUENCES=200` runs more. A test's name has its seed, so `-t "sequence 17$"` replays one. */
const SEQUENCES = Math.max(25, Number(process.env.RXKUBE_SEQUENCES ?? 0));

// The in-memory server has none of the admission plugins that add to an object.
const PLUGINS = 'ServiceAccount,DefaultTolerationSeconds,Priority,StorageObjectInUseProtection,TaintNodesByCondition';
const plane = usePlane({ crds: REAL_DEFINITIONS, apiServerFlags: [`--disable-admission-plugins=${PLUGINS}`] });
let transport: Transport | undefined;
const real = () => (transport ??= httpTransport({ kubeConfig: plane.kubeConfig }));
afterAll(() => transport?.close());

describe('the in-memory server and a real one give the same replies and events', () => {
  const succeeded = new Set<string>();
  const codes = new Set<number>();

  test.each(Array.from({ length: SEQUENCES }, (_, seed) => seed))('in random sequence %d', async (seed) => {
    const outcome = await runSequence(real(), seed, ({ verb, patchType, subresource }, code) => {
      if (code < 300) succeeded.add([patchType ?? verb, subresource].filter(Boolean).join(' '));
      codes.add(code);
    });
    const { requests, real: expected, memory } = outcome ?? {};
    expect({ requests, said: memory }).toEqual({ requests, said: expected });
  });

  test('over sequences that reach every verb, patch type and common refusal', () => {
    const writes = ['update', 'apply', 'merge', 'json', 'strategic'];
    const all = ['create', 'get', 'list', 'delete', ...writes, 'update status', 'apply status', 'merge status'];
    expect([...succeeded]).toEqual(expect.arrayContaining(all));
    expect([...codes]).toEqual(expect.arrayContaining([200, 201, 400, 404, 409, 415, 422, 500]));
  });
});

test.each(SAMPLES.map(([{ kind }], index) => [kind, index] as const))(
  'both treat a %s alike (%d)',
  async (_, index) => {
    const memory = memoryTransport(new MemoryServer({ garbageCollection: false }));
    expect(await lifeOf(memory, index)).toEqual(await lifeOf(real(), index));
  },
);
