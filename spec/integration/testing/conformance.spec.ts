import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from '@jest/globals';
import { httpTransport } from '../../../src/http/httpTransport.js';
import type { Transport } from '../../../src/model/transport.js';
import { REAL_DEFINITIONS } from '../../conformance/kinds.js';
import { conformance } from '../../conformance/suite.js';
import { usePlane } from '../support/plane.js';

const plane = usePlane({ crds: REAL_DEFINITIONS, controllers: ['garbagecollector', 'namespace'] });
let transport: Transport | undefined;
afterAll(() => transport?.close());

conformance({ transport: () => (transport ??= httpTransport({ kubeConfig: plane.kubeConfig })), elapse: sleep });
