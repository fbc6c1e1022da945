import { expect, it } from '@jest/globals';
import { markedOwnerOf } from '../../src/model/markKeys.js';

// The keys are spelt out: they are stored in users' clusters, so a change must fail here.
const labels = { 'rxkube/owner-uid': 'u' };
const annotations = { 'rxkube/owner-kind': 'App.example.com', 'rxkube/owner-name': 'web' };
const ownerOf = (metadata) => markedOwnerOf({ metadata } as any);

it('reads the owner from the marks, with a namespace only when they have one', () => {
  const owner = { groupKind: 'App.example.com', name: 'web', uid: 'u' };
  expect(ownerOf({ labels, annotations })).toStrictEqual(owner);
  const namespaced = { ...annotations, 'rxkube/owner-namespace': 'shop' };
  expect(ownerOf({ labels, annotations: namespaced })).toStrictEqual({ ...owner, namespace: 'shop' });
});

it('finds no owner in a part of the marks', () => {
  expect([{}, { labels }, { annotations }].map(ownerOf)).toEqual([undefined, undefined, undefined]);
});
