import { beforeEach, describe, expect, it } from '@jest/globals';
import { eventRecorder } from '../../../src/index.js';
import { ClusterRole, Event } from '../../../src/kinds/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { clockAt } from './status.js';

export function eventRules(scene) {
  describe('Events', () => {
    const failed = { type: 'Warning', reason: 'InvalidSpec', message: 'no image' };
    const events = (namespace = scene.namespace) => scene.admin.list(Event, { namespace });
    let clock, logger, operator, record;

    beforeEach(() => {
      clock = clockAt('2030-01-01T00:00:00.123Z');
      logger = recordingLogger(['warn']);
      operator = scene.start('home', { scheduler: clock, logger });
      record = eventRecorder(operator.cluster, { name: 'example.com/web-app', instance: 'pod-1' });
    });

    it('say what happened to which object', async () => {
      await record(scene.owner, failed);
      const { name, namespace, uid, resourceVersion } = scene.owner.metadata;
      expect(await events()).toMatchObject([
        {
          type: 'Warning',
          reason: 'InvalidSpec',
          note: 'no image',
          action: 'Reconcile',
          eventTime: '2030-01-01T00:00:00.123000Z',
          reportingController: 'example.com/web-app',
          reportingInstance: 'pod-1',
          regarding: { apiVersion: 'example.com/v1', kind: 'WebApp', name, namespace, uid, resourceVersion },
        },
      ]);
    });

    it('fold a storm of repeats into a series, with a write each half minute', async () => {
      await Promise.all(Array.from({ length: 1000 }, () => record(scene.owner, failed)));
      clock.time += 29_999;
      await record(scene.owner, failed);
      expect(operator.sent()).toHaveLength(2);
      clock.time += 1;
      await record(scene.owner, failed);
      expect(await events()).toMatchObject([
        { series: { count: 1002, lastObservedTime: '2030-01-01T00:00:30.123000Z' } },
      ]);
      expect(logger.entries).toEqual([]);
    });

    it('start anew for another message, and after a long pause', async () => {
      await record(scene.owner, failed);
      await record(scene.owner, { ...failed, message: 'no port' });
      clock.time += 600_001;
      await record(scene.owner, failed);
      expect((await events()).map(({ series }) => series)).toEqual([undefined, undefined, undefined]);
    });

    it('are rationed for each object when no message repeats', async () => {
      for (let n = 0; n < 30; n++) await record(scene.owner, { ...failed, message: `try ${n}` });
      expect(operator.sent()).toHaveLength(25);
      await record(await scene.newOwner('other'), failed);
      clock.time += 60_000;
      for (const message of ['next', 'too many']) await record(scene.owner, { ...failed, message });
      expect(operator.sent()).toHaveLength(2);
    });

    it('go on counting after the server has expired one', async () => {
      await record(scene.owner, failed);
      await scene.admin.delete(Event, (await events())[0]);
      await record(scene.owner, failed);
      expect(await events()).toMatchObject([{ series: { count: 2 } }]);
    });

    it('log a lost reply, and go on with the same Event', async () => {
      operator.loseReply('create Event');
      await record(scene.owner, failed);
      expect(logger.entries).toHaveLength(1);
      await record(scene.owner, failed);
      expect(await events()).toMatchObject([{ series: { count: 2 } }]);
    });

    it('fit what the server accepts, whatever the names and the message', async () => {
      const name = `System:${scene.namespace}:${'x'.repeat(240)}`;
      const role = await scene.admin.create(ClusterRole, { metadata: { name } });
      await eventRecorder(operator.cluster, { name: 'My operator (β)' })(role, {
        reason: 'R'.repeat(200),
        message: '€'.repeat(400),
      });
      expect(logger.entries).toEqual([]);
      expect((await events('default')).filter(({ regarding }) => regarding.name === name)).toMatchObject([
        { type: 'Normal', note: '€'.repeat(341), reportingController: 'My-operator' },
      ]);
    });

    it('need a cluster and a name', () => {
      expect(() => eventRecorder({}, { name: 'a' })).toThrow('eventRecorder: cluster must be a Cluster');
      expect(() => eventRecorder(operator.cluster, {})).toThrow('eventRecorder: option "name" is required');
    });

    it('log bad input, and never reject', async () => {
      await record(scene.owner, { message: 'why?' });
      await record(undefined, failed);
      expect(logger.entries[0].err.message).toBe('record: option "reason" is required');
      expect(logger.entries).toHaveLength(2);
      expect(operator.sent()).toEqual([]);
    });
  });
}
