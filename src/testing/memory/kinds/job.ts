import type { Document, ServerObject } from '../document.js';
import { choiceFaults, invalidValue, negativeFaults, requiredValue, type Cause } from '../refusal.js';
import { changedPaths, immutableFaults } from './immutable.js';
import { selectorFaults, templateFaults } from './podSpec.js';
import { generationOf, type Traits } from './resource.js';

const FIXED = ['selector', 'completionMode', 'podFailurePolicy', 'backoffLimitPerIndex', 'managedBy', 'successPolicy'];
const UID_LABEL = 'batch.kubernetes.io/controller-uid';
const COUNTS = ['parallelism', 'completions', 'backoffLimit', 'ttlSecondsAfterFinished'];
/** It leaves room for the time in the names of its Jobs. */
const LONGEST_CRON_NAME = 52;

export const jobTraits: Traits = {
  generationOf,
  orphansByDefault: true,
  selectable: { 'status.successful': '0' },
  prepare: selectOwnPods,
  contentFaults: (job) => [...generatedFaults(job), ...jobSpecFaults(job.spec, 'spec'), ...selectorFaults(job.spec)],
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
  contentFaults: ({ spec, metadata: { name = '' } }) => [
    ...(name.length > LONGEST_CRON_NAME
      ? [invalidValue('metadata.name', name, `must be no more than ${LONGEST_CRON_NAME} characters`)]
      : []),
    ...choiceFaults('spec.concurrencyPolicy', spec.concurrencyPolicy, ['Allow', 'Forbid', 'Replace']),
    ...(spec.schedule ? [] : [requiredValue('spec.schedule')]),
    ...jobSpecFaults(spec.jobTemplate.spec, 'spec.jobTemplate.spec'),
  ],
};

function jobSpecFaults(spec: Document, path: string): Cause[] {
  const { template } = spec;
  const ends = template.spec.restartPolicy !== 'Always';
  return [
    ...COUNTS.flatMap((count) => negativeFaults(`${path}.${count}`, spec[count])),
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

function generatedLabelsOf({ name, uid }: ServerObject['metadata']): Record<string, string> {
  return { [UID_LABEL]: uid, 'batch.kubernetes.io/job-name': name, 'controller-uid': uid, 'job-name': name };
}

/** Without `manualSelector`, a Job can neither change the labels that the server gives its pods nor select by others. */
function generatedFaults({ spec: { manualSelector, selector, template }, metadata }: ServerObject): Cause[] {
  if (manualSelector) return [];
  const generated = generatedLabelsOf(metadata);
  const { labels } = template.metadata;
  const foreign = Object.entries(selector?.matchLabels ?? {}).some(([key, value]) => generated[key] !== value);
  return [
    ...Object.entries(generated)
      .filter(([key, value]) => labels?.[key] !== value)
      .map(([key, value]) => invalidValue(`spec.template.metadata.labels[${key}]`, labels, `must be '${value}'`)),
    ...(foreign ? [invalidValue('spec.selector', selector, '`selector` not auto-generated')] : []),
  ];
}

function selectOwnPods({ spec, metadata }: ServerObject, old: ServerObject | undefined): void {
  if (old || spec.manualSelector) return;
  const selected = { [UID_LABEL]: metadata.uid };
  // A Job without labels shares the very map of its template. One with equal labels of its own gains none.
  const inherited = metadata.labels === spec.template.metadata.labels;
  spec.selector = { ...spec.selector, matchLabels: { ...selected, ...spec.selector?.matchLabels } };
  spec.template.metadata.labels = { ...generatedLabelsOf(metadata), ...spec.template.metadata.labels };
  if (inherited) metadata.labels = spec.template.metadata.labels;
}
