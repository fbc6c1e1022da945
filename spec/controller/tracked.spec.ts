import { describe, expect, it } from '@jest/globals';
import { BehaviorSubject, combineLatest, map } from 'rxjs';
import { derive, deriveMany, TerminalError } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';
import { sleep } from '../support/virtualTime.js';
import { at, settle, Widget, widget, world } from './harness.js';

const config = (name, data = {}, namespace = 'default') => fixture(ConfigMap, { metadata: at(name, namespace), data });

/** Widget `a` names the ConfigMap `one`, which names the Secret `key`. Widget `b` names `two`, which is missing. */
async function started(options: (w) => object = () => ({})) {
  const w = world(widget('a', { config: 'one' }), widget('b', { config: 'two' }), config('one', { secret: 'key' }));
  const tracked = { configs: w.cluster.reflect(ConfigMap), secrets: w.cluster.reflect(Secret) };
  await w.start({ tracked, reconcile: readChain, ...options(w) });
  const edit = (name, data) => w.other.patch(ConfigMap, at(name), { data });
  const createSecret = (name) => w.other.create(Secret, { metadata: at(name) });
  return { ...w, edit, createSecret };
}

function readChain({ metadata, spec }, { tracked }) {
  const found = tracked.configs.get(at(spec.config, metadata.namespace));
  return found && tracked.secrets.has(at(found.data.secret));
}

describe('a controller with tracked', () => {
  it('runs a primary for each link of the chain that it read, also one that was missing', async () => {
    const w = await started();
    expect(w.runs).toEqual(['a', 'b']);
    expect(await w.runsAfter(() => w.createSecret('key'))).toEqual(['a']);
    expect(w.outcomes.at(-1)).toMatchObject({ trigger: { ...at('a'), reason: 'secrets' }, value: true });
    expect(
      await w.runsAfter(() => w.other.create(ConfigMap, { metadata: at('two'), data: { secret: 'key' } })),
    ).toEqual(['b']);
    expect(await w.runsAfter(() => w.other.delete(Secret, at('key')))).toEqual(['a', 'b']);
    expect(await w.runsAfter(() => w.createSecret('unread'))).toEqual([]);
  });

  it('no longer runs a primary for what an earlier run read', async () => {
    const w = await started();
    expect(await w.runsAfter(() => w.edit('one', { secret: 'other' }))).toEqual(['a']);
    expect(await w.runsAfter(() => w.createSecret('key'))).toEqual([]);
    expect(await w.runsAfter(() => w.createSecret('other'))).toEqual(['a']);
  });

  it("forgets a deleted primary's reads", async () => {
    const w = await started();
    await w.runsAfter(() => w.other.delete(Widget, at('a')));
    w.outcomes.length = 0;
    await w.runsAfter(() => w.edit('one', { secret: 'other' }));
    expect(w.outcomes).toEqual([]);
  });

  it('runs again for a change during the run, even of something that it reads only later', async () => {
    const reconcile = async (object, context) => (await sleep(1000), readChain(object, context));
    const w = await started(() => ({ reconcile }));
    expect(await w.runsAfter(() => w.createSecret('key'), 5000)).toEqual(['a']);
    expect(w.outcomes.filter(({ trigger }) => trigger.name === 'a').map(({ value }) => value)).toEqual([false, true]);
  });

  it('keeps what a failed run and its onFailure read', async () => {
    const w = await started(() => ({
      reconcile: (object, context) => readChain(object, context) || Promise.reject(new TerminalError('missing')),
      onFailure: (_, object, { tracked }) => tracked.secrets.has(at(`about-${object.metadata.name}`)),
    }));
    expect(await w.runsAfter(() => w.createSecret('about-b'))).toEqual(['b']);
    expect(await w.runsAfter(() => w.createSecret('key'))).toEqual(['a']);
  });

  it('runs cleanUp again for what that read', async () => {
    const cleanUp = (_, { tracked }) => tracked.secrets.has(at('done')) || Promise.reject(new TerminalError('not yet'));
    const w = await started(() => ({ finalizer: { name: 'example.com/a', cleanUp } }));
    await w.runsAfter(() => w.other.delete(Widget, at('a')));
    expect(await w.read('a')).toBeDefined();
    await w.runsAfter(() => w.createSecret('done'));
    expect(await w.read('a')).toBeUndefined();
  });

  it('debounces those triggers like any other', async () => {
    const w = await started(() => ({ debounce: 50 }));
    const edits = async () => {
      for (const secret of 'wxyz') await w.edit('one', { secret }).then(() => settle(40));
    };
    expect(await w.runsAfter(edits)).toEqual(['a']);
  });

  it('keeps the reads of a primary whose trigger the filter refuses', async () => {
    let isPaused = false;
    const w = await started(() => ({ filter: () => !isPaused }));
    isPaused = true;
    expect(await w.runsAfter(() => w.createSecret('key'))).toEqual([]);
    isPaused = false;
    expect(await w.runsAfter(() => w.other.delete(Secret, at('key')))).toEqual(['a']);
  });

  it('keeps the reads when around holds a run back until it has timed out', async () => {
    let hold = 0;
    const around = (_, next) => sleep(hold).then(next);
    const w = await started(() => ({ around, timeout: 50, backoff: { maxAttempts: 1 } }));
    hold = 80;
    await w.runsAfter(() => w.createSecret('key'), 1000);
    expect(w.outcomes.at(-1)).toMatchObject({ type: 'failed' });
    hold = 0;
    expect(await w.runsAfter(() => w.other.delete(Secret, at('key')))).toEqual(['a']);
  });

  it.each([
    derive<any, any, any, any>('rows', 'configs', (each, { secrets }) => ({ hasSecret: secrets.has(each) })),
    deriveMany<any, any, any, any>('rows', 'configs', (each, { secrets }) => [
      { name: 'a', hasSecret: secrets.has(each) },
    ]),
  ])('holds a primary back until each store behind its tracked rows has listed its namespace: %#', async (step) => {
    const w = world(
      widget('a', {}, { namespace: 'late' }),
      config('a', {}, 'late'),
      fixture(Secret, { metadata: at('a', 'late') }),
    );
    const namespace = new BehaviorSubject(['default']);
    const [configs, secrets] = [w.cluster.reflect(ConfigMap, { namespace }), w.cluster.reflect(Secret, { namespace })];
    const tracked = {
      rows: combineLatest({ configs, secrets }).pipe(
        step,
        map(({ rows }: any) => rows),
      ),
    };
    await w.start({
      watch: { namespace },
      tracked,
      reconcile: (object, { tracked }) => tracked.rows.get(object).hasSecret,
    });
    w.cluster.faults.fail({ kind: Secret, verb: 'list' }, { times: 1 });
    await w.runsAfter(() => namespace.next(['default', 'late']), 10_000);
    expect(w.outcomes.map(({ value }) => value)).toEqual([true]);
  });

  it('does not track a read through stores or the cluster', async () => {
    const w = await started(({ cluster }) => ({
      stores: { configs: cluster.reflect(ConfigMap) },
      reconcile: (_, { stores }) => (stores.configs.get(at('one')), cluster.get(ConfigMap, at('one'))),
    }));
    expect(await w.runsAfter(() => w.edit('one', { secret: 'other' }))).toEqual([]);
  });

  it('tracks a derived collection, whose rows change under one resource version', async () => {
    const w = world(widget('a'), config('a'));
    const rows$ = combineLatest({ configs: w.cluster.reflect(ConfigMap), secrets: w.cluster.reflect(Secret) }).pipe(
      derive('rows', 'configs', (each, { secrets }) => ({ hasSecret: secrets.has(each) })),
      map(({ rows }) => rows),
    );
    await w.start({ tracked: { rows: rows$ }, reconcile: (object, { tracked }) => tracked.rows.get(object).hasSecret });
    await w.runsAfter(() => w.other.create(Secret, { metadata: at('a') }));
    expect(w.outcomes.map(({ value }) => value)).toEqual([false, true]);
  });

  it('holds a primary back until a tracked store that follows its namespaces has listed its own', async () => {
    const w = world(widget('a', { config: 'one' }, { namespace: 'late' }), config('one', {}, 'late'));
    const namespace = new BehaviorSubject(['default']);
    const reconcile = ({ metadata }, { tracked }) => tracked.configs.has(at('one', metadata.namespace));
    await w.start({
      watch: { namespace },
      tracked: { configs: w.cluster.reflect(ConfigMap, { namespace }) },
      reconcile,
    });
    w.cluster.faults.fail({ kind: ConfigMap, verb: 'list' }, { times: 1 });
    await w.runsAfter(() => namespace.next(['default', 'late']), 10_000);
    expect(w.outcomes.map(({ value }) => value)).toEqual([true]);
  });
});
