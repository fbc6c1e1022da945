import type { Document, ServerObject } from '../document.js';
import { invalidValue, requiredValue, type Cause } from '../refusal.js';
import { changedPaths, immutableFaults } from './immutable.js';
import { selectorFaults, templateFaults } from './podSpec.js';
import { generationOf, type Traits } from './resource.js';

const FIXED = ['selector', 'completionMode', 'podFailurePolicy', 'backoffLimitPerIndex', 'managedBy', 'successPolicy'];

export const jobTraits: Traits = {
  generationOf,
  orphansByDefault: true,
  selectable: { 'status.successful': '0' },
  prepare: selectOwnPods,
  contentFaults: ({ spec }) => [...jobSpecFaults(spec, 'spec'), ...selectorFaults(spec)],
  validate: (job, old) =>
    old
      ? [
          ...completionsFaults(job, old),
          ...immutableFaults(job, withAllowedChanges(old, job), 'spec.template'),
          ...immutableFaults(job, old, ...FIXED.map((field) => `spec.${field}`)),
        ]
      : [],
};

export const cronJobTraits: Traits = {
  generationOf,
  contentFaults: ({ spec }) => [
    ...(spec.schedule ? [] : [requiredValue('spec.schedule')]),
    ...jobSpecFaults(spec.jobTemplate.spec, 'spec.jobTemplate.spec'),
  ],
};

function jobSpecFaults({ template }: Document, path: string): Cause[] {
  const ends = template.spec.restartPolicy !== 'Always';
  return [
    ...templateFaults(template, `${path}.template`),
    ...(ends ? [] : [requiredValue(`${path}.template.spec.restartPolicy`, 'valid values: "OnFailure", "Never"')]),
  ];
}

function completionsFaults(job: ServerObject, old: ServerObject): Cause[] {
  const { completionMode, completions, parallelism } = job.spec;
  if (completionMode !== 'Indexed') return immutableFaults(job, old, 'spec.completions');
  return changedPaths(job, old, completions === parallelism ? [] : ['spec.completions']).map((path) =>
    invalidValue(path, completions, 'can only be modified in tandem with spec.parallelism'),
  );
}

/** A suspended Job that has never started may change its pods' labels and annotations, and where they will run. */
function withAllowedChanges(old: ServerObject, job: ServerObject): ServerObject {
  if (!old.spec.suspend || old.status.startTime) return old;
  const fixedPartOf = ({ spec }: ServerObject): ServerObject => {
    const { nodeSelector, tolerations, schedulingGates, affinity, ...pod } = spec.template.spec;
    const { nodeAffinity, ...podAffinities } = affinity ?? {};
    return { ...old, spec: { pod, podAffinities } };
  };
  return changedPaths(fixedPartOf(job), fixedPartOf(old), ['spec']).length > 0 ? old : job;
}

function selectOwnPods({ spec, metadata }: ServerObject, old: ServerObject | undefined): void {
  if (old || spec.manualSelector) return;
  const { name, uid } = metadata;
  const selected = { 'batch.kubernetes.io/controller-uid': uid };
  const labels = { ...selected, 'controller-uid': uid, 'batch.kubernetes.io/job-name': name, 'job-name': name };
  // A Job without labels shares the very map of its template. One with equal labels of its own gains none.
  const inherited = metadata.labels === spec.template.metadata.labels;
  spec.selector = { ...spec.selector, matchLabels: { ...selected, ...spec.selector?.matchLabels } };
  spec.template.metadata.labels = { ...labels, ...spec.template.metadata.labels };
  if (inherited) metadata.labels = spec.template.metadata.labels;
}
