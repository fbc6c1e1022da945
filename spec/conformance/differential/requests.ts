import type { ResourceRequest } from '../../../src/model/request.js';
import { bodyOf } from '../client.js';
import { metadataOf, type Subject } from './contents.js';
import type { Dice } from './dice.js';

/** What one server has told its client so far. A request takes its uids, versions and tokens from here. */
export interface Seen {
  /** By name, each version of an object that was in a reply, oldest first. */
  versions: Map<string, any[]>;
  /** The query for the next page of the last list that had one. */
  nextPage?: Record<string, string>;
}

/** Makes up one request. With equal dice it makes the same one for both servers. */
export function randomRequest(dice: Dice, subject: Subject, seen: Seen, step: number): ResourceRequest {
  const { kind } = subject;
  const name = dice.pick('a', 'a', 'a', 'a', 'b');
  const versions = seen.versions.get(name) ?? [];
  const onStatus = dice.chance(subject.status ? 0.22 : 0.02);
  const target = { kind, name, subresource: onStatus ? ('status' as const) : undefined };
  const query = { fieldManager: dice.pick('one', 'two', 'three'), dryRun: dice.maybe(0.03, () => 'All') };

  const guards = () => {
    const { uid, resourceVersion } = (dice.chance(0.7) ? versions.at(-1) : dice.pick(...versions))?.metadata ?? {};
    return dice.pick<any>({ uid }, { resourceVersion }, { uid, resourceVersion }, { uid: 'another' });
  };
  const content = (): any => ({
    ...((!onStatus || dice.chance(0.2)) && subject.content(dice)),
    status: dice.maybe(onStatus ? 0.95 : 0.1, () => subject.status?.(dice)),
    metadata: { ...((!onStatus || dice.chance(0.2)) && metadataOf(dice)), ...dice.maybe(0.12, guards) },
  });
  const pointer = () =>
    dice.pick(...subject.pointers, '/metadata/labels/a', '/metadata/finalizers', '/metadata/labels');
  const removal = () =>
    pointer()
      .replace(/(containers|ports|tags|\/c)\/\d.*/, 'unknown')
      .split('/')
      .slice(1)
      .reduceRight<unknown>((value, key) => ({ [key]: value }), null);
  const operation = () =>
    dice.pick<() => object>(
      () => ({
        op: dice.pick('add', 'add', 'replace'),
        path: dice.pick(...subject.pointers),
        value: dice.pick('x', 'y'),
      }),
      () => ({ op: 'add', path: '/metadata/labels', value: { a: dice.pick('x', 'y') } }),
      () => ({ op: 'add', path: '/metadata/finalizers/-', value: 'example.com/c' }),
      () => ({ op: 'remove', path: dice.pick(pointer(), '/metadata/finalizers/0') }),
      () => ({ op: 'test', path: '/metadata/uid', value: guards().uid ?? 'another' }),
      () => ({ op: 'test', path: '/metadata/labels/a', value: dice.pick('x', null) }),
      () => ({ op: dice.pick('copy', 'move'), from: '/metadata/labels', path: '/metadata/annotations' }),
    )();
  const directive = () =>
    dice.pick<object>(
      { metadata: { '$deleteFromPrimitiveList/finalizers': ['example.com/a'] } },
      { metadata: { ownerReferences: [{ uid: 'uid-of-p', $patch: 'delete' }] } },
      { metadata: { labels: { $patch: 'replace', b: 'x' } } },
      { spec: { template: { spec: { containers: [{ name: 'left', $patch: 'delete' }] } } } },
    );

  const create = (): ResourceRequest => {
    const body = bodyOf(kind, name, { ...subject.content(dice), ...content() });
    const odd = [
      { name: 'Not_Valid' },
      { name: undefined },
      { name: undefined, generateName: `made${step}-` },
      { namespace: 'other' },
    ];
    Object.assign(
      body.metadata,
      dice.maybe(0.2, () => dice.pick<object>(...odd)),
    );
    return { verb: 'create', kind, query, body };
  };
  const update = (): ResourceRequest => {
    const base = dice.chance(0.85) ? versions.at(-1) : undefined;
    const change =
      dice.chance(0.85) || !base
        ? JSON.parse(JSON.stringify({ ...(!base && subject.content(dice)), ...content() }))
        : {};
    const metadata = {
      ...base?.metadata,
      ...change.metadata,
      ...dice.maybe(0.03, () => dice.pick<object>({ name: 'other' }, { managedFields: [{}] })),
    };
    return { verb: 'update', ...target, query, body: bodyOf(kind, name, { ...base, ...change, metadata }) };
  };
  const patch = (patchType: ResourceRequest['patchType'], body: unknown, more = {}): ResourceRequest => ({
    verb: 'patch',
    ...target,
    patchType,
    body,
    query: { ...query, ...more },
  });
  const apply = () =>
    patch('apply', bodyOf(kind, name, content()), {
      force: dice.maybe(0.5, () => 'true'),
      ...dice.maybe(0.02, () => ({ fieldManager: undefined })),
    });
  const list = (): ResourceRequest => {
    const fresh = {
      limit: dice.maybe(0.6, () => '1'),
      labelSelector: dice.maybe(0.3, () => dice.pick('a=x', 'a!=x', 'b', '!c,a in (x,y)')),
      fieldSelector: dice.maybe(0.25, () =>
        dice.pick('metadata.name=a', 'metadata.name!=a', subject.fieldSelector ?? 'spec.unknown=x'),
      ),
    };
    return { verb: 'list', kind, query: seen.nextPage ?? fresh, metadataOnly: dice.chance(0.2) };
  };
  const remove = (): ResourceRequest => {
    const propagationPolicy = dice.maybe(0.3, () =>
      dice.pick('Background', 'Background', 'Foreground', 'Orphan', 'Sideways'),
    );
    return { verb: 'delete', kind, name, body: { propagationPolicy, preconditions: dice.maybe(0.3, guards) } };
  };

  if (step === 0 && !onStatus) return dice.pick(create, apply)();
  return dice.pick<() => ResourceRequest>(
    ...[apply, apply, apply, apply, apply, apply, apply],
    ...[create, create, update, update, list, list, remove],
    () => ({ verb: 'get', ...target, metadataOnly: dice.chance(0.2) }),
    () => patch('merge', content(), { force: dice.maybe(0.03, () => 'true') }),
    () => patch('merge', dice.pick(content, removal)()),
    () => patch('json', dice.chance(0.6) ? [operation()] : [operation(), operation()]),
    () => patch('json', [operation()]),
    () => patch('strategic', dice.pick(content, content, directive)()),
  )();
}
