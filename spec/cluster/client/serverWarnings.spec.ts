import { expect, it } from '@jest/globals';
import { VirtualTimeScheduler } from 'rxjs';
import { warningLogger } from '../../../src/cluster/client/serverWarnings.js';
import { recordingLogger } from '../../support/loggers.js';

it('thousands of warnings that come round in turn are logged once each, and forgotten after an idle hour', () => {
  const [logger, clock] = [recordingLogger(), new VirtualTimeScheduler()];
  const warn = warningLogger(logger, clock);
  const request = { verb: 'patch', path: '/api/v1/namespaces/a/pods/b', query: {}, headers: {} } as const;
  for (let n = 0; n < 6000; n++) warn(request, `container ${n % 2000} runs as root`);
  expect(logger.entries).toHaveLength(2000);
  clock.frame = 3_600_001;
  warn(request, 'container 0 runs as root');
  expect(logger.entries).toHaveLength(2001);
});
