import { describe } from '@jest/globals';
import { crdsOf, installCrds } from 'rxkube/crd';
import { memoryCluster } from 'rxkube/testing';
import { admissionRules } from './admission.js';
import { conversionRules } from './conversion.js';
import { migrationRules } from './migration.js';
import { HOOKS, Plan, PlanV2, Ticket, useStage, type Open } from './stage.js';

const conversion = { service: { name: 'webhooks', namespace: 'system' } };
const bare: Open = (logger) => memoryCluster({ webhooks: HOOKS, logger });

describe('admission', () => admissionRules(useStage(bare)));
describe('migration', () => migrationRules(useStage(bare)));

describe.each<[string, Open]>([
  ['no definition', bare],
  [
    'a definition among the objects',
    (logger) => memoryCluster({ webhooks: HOOKS, logger, objects: crdsOf([Plan, PlanV2], { conversion }) }),
  ],
  [
    'an installed definition',
    async (logger) => {
      const cluster = await bare(logger);
      await installCrds(cluster, [Ticket, Plan, PlanV2], { conversion });
      return cluster;
    },
  ],
])('conversion with %s', (_, open) => conversionRules(useStage(open)));
