import { afterEach, beforeEach, describe } from '@jest/globals';
import type { Transport } from '../../src/model/transport.js';
import { applyRules } from './apply.js';
import { Client } from './client.js';
import { defaultRules } from './defaults.js';
import { definitionRules } from './definitions.js';
import { deletionRules } from './deletion.js';
import { discoveryRules } from './discovery.js';
import { immutableRules } from './immutable.js';
import { listRules } from './lists.js';
import { schemaRules } from './schemas/schemas.js';
import { validationRules } from './validation.js';
import { watchRules } from './watches.js';
import { writeRules } from './writes.js';

/** A server under test. It serves the kinds of kinds.ts, and runs a garbage collector and a namespace controller. */
export interface Server {
  transport(): Transport;
  /** Lets this much of the server's time go by. */
  elapse(milliseconds: number): Promise<void>;
}

/** What a test works with: a client in a namespace of its own, and the server's clock. */
export interface Context {
  api: Client;
  elapse: Server['elapse'];
}

/** The rules that an API server follows. They run unchanged on the in-memory server and on a real one. */
export function conformance(server: Server): void {
  const context = { elapse: server.elapse } as Context;
  let count = 0;
  beforeEach(async () => void (context.api = await new Client(server.transport(), `conformance-${++count}`).open()));
  afterEach(() => context.api.close());

  describe('lists', () => listRules(context));
  describe('watches', () => watchRules(context));
  describe('writes', () => writeRules(context));
  describe('what the server fills in', () => defaultRules(context));
  describe('validation', () => validationRules(context));
  describe('immutable fields', () => immutableRules(context));
  describe('server-side apply', () => applyRules(context));
  describe('deletion', () => deletionRules(context));
  describe('custom resource definitions', () => definitionRules(context));
  describe('custom schemas', () => schemaRules(context));
  describe('discovery', () => discoveryRules(server));
}
