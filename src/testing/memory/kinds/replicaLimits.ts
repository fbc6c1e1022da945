import { invalidValue, type Cause } from '../refusal.js';
import { pathSegment } from './nameRules.js';
import { generationOf, type Traits } from './resource.js';

export const autoscalerTraits: Traits = {
  contentFaults: ({ spec: { minReplicas, maxReplicas } }) => {
    const causes: Cause[] = [];
    if (maxReplicas < 1) causes.push(invalidValue('spec.maxReplicas', maxReplicas, 'must be greater than 0'));
    if (maxReplicas < minReplicas)
      causes.push(invalidValue('spec.maxReplicas', maxReplicas, 'must be greater than or equal to `minReplicas`'));
    return causes;
  },
};

export const budgetTraits: Traits = {
  generationOf,
  nameRule: pathSegment,
  needsVersion: true,
  bareFinalizers: true,
  contentFaults: ({ spec }) =>
    spec.minAvailable !== undefined && spec.maxUnavailable !== undefined
      ? [invalidValue('spec', spec, 'minAvailable and maxUnavailable cannot be both set')]
      : [],
};
