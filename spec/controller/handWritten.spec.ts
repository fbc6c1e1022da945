import { describe, expect, it } from '@jest/globals';
import { merge } from 'rxjs';
import {
  applyResources,
  changes,
  controller,
  defineResources,
  eventRecorder,
  manifest,
  mapOldAndNew,
  reconcile,
  requeueAfter,
  toOwner,
  toSelf,
  updateStatus,
  withFinalizer,
} from 'rxkube';
import { ConfigMap, Event } from 'rxkube/kinds';
import { namesOf } from '../support/objects.js';
import { record } from '../support/observables.js';
import { pass } from '../support/virtualTime.js';
import { at, widget, Widget, world } from './harness.js';

const name = 'widgets';
const finalizer = 'example.com/widgets';
const resources = defineResources(Widget, { pages: ConfigMap });
const pagesOf = (widget) =>
  resources.prepare(widget, {
    pages: widget.spec.pages.map((name) => manifest(ConfigMap, { metadata: { name }, data: { text: name } })),
  });
const statusOf = ({ pages }) => ({ pages: pages.length });
const published = { reason: 'Published', message: 'The pages are up' };

function builtIn(cluster, cleanUp) {
  return controller(cluster, Widget, {
    name,
    owns: resources,
    finalizer: { name: finalizer, cleanUp },
    async reconcile(widget, { apply, setStatus, record }) {
      await setStatus(await apply(pagesOf(widget)), statusOf);
      await record(published);
    },
  });
}

function handWritten(cluster, cleanUp) {
  const widgets$ = cluster.reflect(Widget);
  const record = eventRecorder(cluster, { name });
  return merge(
    widgets$.pipe(changes(), mapOldAndNew(toSelf)),
    cluster.reflect(ConfigMap).pipe(changes(), mapOldAndNew(toOwner(Widget))),
  ).pipe(
    reconcile(
      (ref, { stores, signal }) => {
        const writing = { fieldManager: name, signal };
        async function apply(widget) {
          await updateStatus(cluster, await applyResources(cluster, pagesOf(widget), writing), statusOf, writing);
          await record(widget, published);
        }
        return withFinalizer(cluster, Widget, stores.widgets.get(ref), { name: finalizer, apply, cleanUp, ...writing });
      },
      { stores: { widgets: widgets$ } },
    ),
  );
}

/** Takes a widget from creation to deletion, and gives the writes that `operator` made to it and its children. */
async function story(operator) {
  const { cluster, other, read, writes } = world(widget('a', { pages: ['home', 'about'] }));
  const pages = () => other.list(ConfigMap, { namespace: 'default' });
  const after = (change) => change.then(() => pass(2_000));
  let released = false;
  const running = record(operator(cluster, () => (released ? undefined : requeueAfter(1_000))));

  await pass(2_000);
  expect(await read('a')).toMatchObject({ metadata: { finalizers: [finalizer] }, status: { pages: 2 } });
  expect(namesOf(await pages())).toEqual(['about', 'home']);
  expect(await other.list(Event)).toMatchObject([{ reason: 'Published', reportingController: name }]);

  await after(other.patch(ConfigMap, at('home'), { data: { text: 'defaced' } }));
  await after(other.patch(Widget, at('a'), { spec: { pages: ['home'] } }));
  expect(await pages()).toMatchObject([{ data: { text: 'home' } }]);
  expect((await read('a')).status).toEqual({ pages: 1, observedGeneration: 2 });

  const runs = running.values.length;
  await pass(600_000);
  expect(running.values).toHaveLength(runs);

  await after(other.delete(Widget, at('a')));
  expect((await read('a')).metadata.finalizers).toEqual([finalizer]);
  released = true;
  await pass(2_000);
  expect(await read('a')).toBeUndefined();

  running.stop();
  expect(running.values.filter(({ type }) => type !== 'done')).toEqual([]);
  return writes()
    .filter(({ kind }) => kind !== 'Event')
    .map(({ verb, kind, name, subresource }) => [verb, kind, name, subresource].join(' ').trim());
}

describe('a controller that is written by hand from exported parts', () => {
  it('passes the same story as controller, with the same writes', async () => {
    const writes = await story(builtIn);
    expect(writes).toEqual([
      'patch Widget a',
      'patch ConfigMap home',
      'patch ConfigMap about',
      'patch Widget a status',
      'patch ConfigMap home',
      'delete ConfigMap about',
      'patch Widget a status',
      'patch Widget a',
    ]);
    expect(await story(handWritten)).toEqual(writes);
  });
});
