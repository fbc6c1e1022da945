import { expect, it } from '@jest/globals';
import { simulate } from 'rxkube/testing';
import { database, selector, things, webApp } from '../testing/simulate/support/demoSimulations.js';

it.each(Object.entries({ things, selector, webApp, database }))(
  'the operator of the demo %s passes its simulation',
  async (_name, options) => expect((await simulate(options)).writes).toBeGreaterThan(5),
  600_000,
);
