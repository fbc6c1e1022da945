import { deepEqual } from '../../../model/json.js';
import type { Document, ServerObject } from '../document.js';
import { forbiddenValue, invalidValue, choiceFaults, negativeFaults, type Cause } from '../refusal.js';
import { TEMPLATE_GENERATION } from '../schema/conditionalDefaults.js';
import { changedPaths, immutableFaults } from './immutable.js';
import { cronJobTraits, jobTraits } from './job.js';
import { dnsLabel } from './nameRules.js';
import { podTraits } from './pod.js';
import { selectorFaults, templateFaults } from './podSpec.js';
import { generationOf, type Traits } from './resource.js';
import { claimSpecFaults } from './volumes.js';

const workload: Traits = {
  generationOf,
  validate: (object, old) => immutableFaults(object, old, 'spec.selector'),
};

/** Pods and the kinds that make them, by kind and group. */
export const WORKLOAD_TRAITS: Readonly<Record<string, Traits>> = {
  'CronJob.batch': cronJobTraits,
  'DaemonSet.apps': {
    ...workload,
    prepare: countTemplates,
    contentFaults: ({ spec }) => [...selectorFaults(spec), ...lastingPodFaults(spec)],
  },
  'Deployment.apps': {
    ...workload,
    generationOf: ({ spec, metadata }) => [spec, metadata.annotations],
    keptByStatus: ['labels'],
    contentFaults: ({ spec }) => [...replicatedFaults(spec), ...strategyFaults(spec.strategy)],
  },
  'Job.batch': jobTraits,
  Pod: podTraits,
  'ReplicaSet.apps': {
    ...workload,
    selectable: { 'status.replicas': '0' },
    contentFaults: ({ spec }) => replicatedFaults(spec),
  },
  ReplicationController: { generationOf, orphansByDefault: true, selectable: { 'status.replicas': '0' } },
  'StatefulSet.apps': {
    generationOf,
    nameRule: dnsLabel,
    contentFaults: ({ spec }) => [
      ...updateStrategyFaults(spec.updateStrategy),
      ...replicatedFaults(spec),
      ...((spec.volumeClaimTemplates ?? []) as Document[]).flatMap((claim, index) =>
        claimSpecFaults(claim.spec, `spec.volumeClaimTemplates[${index}].spec`),
      ),
    ],
    validate: (set, old) => {
      const fixed = ['spec.selector', 'spec.serviceName', 'spec.volumeClaimTemplates', 'spec.podManagementPolicy'];
      const mutable = `'replicas', 'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'`;
      if (changedPaths(set, old, fixed).length === 0) return [];
      return [forbiddenValue('spec', `updates to statefulset spec for fields other than ${mutable} are forbidden`)];
    },
  },
};

function replicatedFaults(spec: Document): Cause[] {
  return [...negativeFaults('spec.replicas', spec.replicas), ...selectorFaults(spec), ...lastingPodFaults(spec)];
}

/** The faults of a template whose pods run until they are deleted. */
function lastingPodFaults({ template, volumeClaimTemplates = [] }: Document): Cause[] {
  const { restartPolicy } = template.spec;
  const claims = (volumeClaimTemplates as Document[]).map(({ metadata }) => metadata.name);
  return [
    ...templateFaults(template, 'spec.template', claims),
    ...choiceFaults('spec.template.spec.restartPolicy', restartPolicy, ['Always']),
  ];
}

function strategyFaults({ type, rollingUpdate }: Document): Cause[] {
  const why = "may not be specified when strategy `type` is 'Recreate'";
  return type === 'Recreate' && rollingUpdate ? [forbiddenValue('spec.strategy.rollingUpdate', why)] : [];
}

function updateStrategyFaults({ type, rollingUpdate }: Document): Cause[] {
  if (type !== 'OnDelete' || !rollingUpdate) return [];
  const shown = { Partition: rollingUpdate.partition, MaxUnavailable: rollingUpdate.maxUnavailable ?? null };
  return [invalidValue('spec.updateStrategy.rollingUpdate', shown, "only allowed for updateStrategy 'RollingUpdate'")];
}

function countTemplates({ metadata, spec }: ServerObject, old: ServerObject | undefined): void {
  const count = Number(old?.metadata.annotations?.[TEMPLATE_GENERATION] ?? 0);
  const changed = !deepEqual(spec.template, old?.spec.template);
  metadata.annotations = { ...metadata.annotations, [TEMPLATE_GENERATION]: String(changed ? count + 1 : count) };
}
