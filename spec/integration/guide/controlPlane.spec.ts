import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { filter, firstValueFrom, ignoreElements, map, merge } from 'rxjs';
import { crdOf } from 'rxkube/crd';
import { startControlPlane, type ControlPlane } from 'rxkube/testing';
import { at, Member, Team, teamOperator } from '../../guide/teams.js';

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane({ crds: [crdOf(Team), crdOf(Member)] });
}, 600_000);
afterAll(() => plane?.stop());

it('lists a member, on a real API server', async () => {
  const { cluster } = plane;
  await cluster.create(Team, { metadata: at('red'), spec: {} });
  await cluster.create(Member, { metadata: at('ada'), spec: { team: 'red' } });

  const status$ = cluster.reflect(Team).pipe(
    map((teams) => teams.get(at('red'))?.status),
    filter(Boolean),
  );
  // The first status ends the operator too.
  const status = await firstValueFrom(merge(status$, teamOperator(cluster).pipe(ignoreElements())));
  expect(status).toEqual({ members: ['ada'] });
}, 120_000);
