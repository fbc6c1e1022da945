// How long no process works when the leader ends, with the default timings, on a real API server.
import { startControlPlane } from '../../src/testing/controlPlane/index.js';
import { operatorGroup } from '../integration/support/operatorGroup.js';
import { report, skipWithoutControlPlane } from './measure.js';

skipWithoutControlPlane();
const plane = await startControlPlane();
const lease = { name: 'operator' };

async function handOver(signal: NodeJS.Signals): Promise<number> {
  const operators = await operatorGroup(plane);
  try {
    const leader = await operators.start('leader', { lease });
    await leader.working();
    const standby = await operators.start('standby', { lease });
    await standby.ready();
    const signalledAt = leader.signal(signal);
    return ((await standby.working()) - signalledAt) / 1000;
  } finally {
    await operators.stop();
  }
}

try {
  report("from SIGTERM to the standby's first run", await handOver('SIGTERM'), 's', { atMost: 3 });
  report("from SIGKILL to the standby's first run", await handOver('SIGKILL'), 's', { atMost: 20 });
} finally {
  await plane.stop();
}
