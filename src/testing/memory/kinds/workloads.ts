import { deepEqual } from '../../../model/json.js';
import { valueAtPath, type Document, type ServerObject } from '../document.js';
import { forbiddenValue, invalidValue } from '../refusal.js';
import { TEMPLATE_GENERATION } from '../schema/conditionalDefaults.js';
import { dnsLabel } from './nameRules.js';
import { generationOf, type Traits } from './resource.js';

const workload: Traits = { generationOf, validate: immutable('spec.selector') };

/** Pods and the kinds that make them, by kind and group. */
export const WORKLOAD_TRAITS: Readonly<Record<string, Traits>> = {
  'CronJob.batch': { generationOf },
  'DaemonSet.apps': { ...workload, prepare: countTemplates },
  'Deployment.apps': {
    ...workload,
    generationOf: ({ spec, metadata }) => [spec, metadata.annotations],
    keptByStatus: ['labels'],
  },
  'Job.batch': {
    generationOf,
    orphansByDefault: true,
    selectable: { 'status.successful': '0' },
    prepare: selectOwnPods,
    validate: immutable('spec.selector', 'spec.template.spec.containers'),
  },
  Pod: {
    generationOf,
    graceful: true,
    returnsDeleted: true,
    keptByStatus: ['ownerReferences'],
    selectable: {
      'spec.hostNetwork': 'false',
      'spec.nodeName': '',
      'spec.restartPolicy': '',
      'spec.schedulerName': '',
      'spec.serviceAccountName': '',
      'status.nominatedNodeName': '',
      'status.phase': '',
      'status.podIP': '',
    },
    prepare: (pod, old) => {
      if (!old) pod.status = { phase: 'Pending', qosClass: qosClassOf(pod) };
    },
  },
  'ReplicaSet.apps': { ...workload, selectable: { 'status.replicas': '0' } },
  ReplicationController: { generationOf, orphansByDefault: true, selectable: { 'status.replicas': '0' } },
  'StatefulSet.apps': {
    generationOf,
    nameRule: dnsLabel,
    validate: ({ spec }, old) => {
      const fixed = ['selector', 'serviceName', 'volumeClaimTemplates', 'podManagementPolicy'];
      const mutable = `'replicas', 'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'`;
      if (!old || fixed.every((field) => deepEqual(spec[field], old.spec[field]))) return [];
      return [forbiddenValue('spec', `updates to statefulset spec for fields other than ${mutable} are forbidden`)];
    },
  },
};

function immutable(...paths: string[]): NonNullable<Traits['validate']> {
  return (object, old) =>
    paths
      .filter(
        (path) =>
          old && valueAtPath(old, path) != null && !deepEqual(valueAtPath(object, path), valueAtPath(old, path)),
      )
      .map((path) => invalidValue(path, valueAtPath(object, path) ?? null, 'field is immutable'));
}

function selectOwnPods({ spec, metadata }: ServerObject, old: ServerObject | undefined): void {
  if (old || spec.manualSelector) return;
  const { name, uid } = metadata;
  const selected = { 'batch.kubernetes.io/controller-uid': uid };
  const labels = { ...selected, 'controller-uid': uid, 'batch.kubernetes.io/job-name': name, 'job-name': name };
  const inherited = !metadata.labels || deepEqual(metadata.labels, spec.template.metadata.labels);
  spec.selector = { ...spec.selector, matchLabels: { ...selected, ...spec.selector?.matchLabels } };
  spec.template.metadata.labels = { ...labels, ...spec.template.metadata.labels };
  if (inherited) metadata.labels = spec.template.metadata.labels;
}

function countTemplates({ metadata, spec }: ServerObject, old: ServerObject | undefined): void {
  const count = Number(old?.metadata.annotations?.[TEMPLATE_GENERATION] ?? 0);
  const changed = !deepEqual(spec.template, old?.spec.template);
  metadata.annotations = { ...metadata.annotations, [TEMPLATE_GENERATION]: String(changed ? count + 1 : count) };
}

function qosClassOf({ spec }: ServerObject): string {
  const amounts = [...(spec.containers ?? []), ...(spec.initContainers ?? [])].flatMap(({ resources }: Document) =>
    ['cpu', 'memory'].map((name) => ({ request: resources.requests?.[name], limit: resources.limits?.[name] })),
  );
  if (amounts.every(({ request }) => !request)) return 'BestEffort';
  return amounts.every(({ request, limit }) => limit && limit === request) ? 'Guaranteed' : 'Burstable';
}
