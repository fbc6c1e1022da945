import { matches } from '../../../model/selectors/labelSelector.js';
import type { Document } from '../document.js';
import { duplicateValue, invalidValue, requiredValue, choiceFaults, valueNotFound, type Cause } from '../refusal.js';
import { dnsLabel } from './nameRules.js';
import { causesOf, labelFaults } from './validateMetadata.js';

const RESTART_POLICIES = ['Always', 'OnFailure', 'Never'];

/** The faults of a pod's spec. `claims` names the volumes that a StatefulSet adds. */
export function podSpecFaults(spec: Document, path: string, claims: readonly string[] = []): Cause[] {
  const listed = (field: string): Listed[] =>
    ((spec[field] ?? []) as Document[]).map((item, index) => [item, `${path}.${field}[${index}]`]);
  const containers = [...listed('containers'), ...listed('initContainers')];
  const volumes = [...claims, ...listed('volumes').map(([{ name }]) => name)];
  return [
    ...nameFaults(listed('volumes')),
    ...(spec.containers ? [] : [requiredValue(`${path}.containers`)]),
    ...nameFaults(containers),
    ...containers.flatMap(([container, at]) => containerFaults(container, at, volumes)),
    ...choiceFaults(`${path}.restartPolicy`, spec.restartPolicy, RESTART_POLICIES),
  ];
}

export function templateFaults({ metadata, spec }: Document, path: string, claims?: readonly string[]): Cause[] {
  return [...labelFaults(`${path}.labels`, metadata.labels), ...podSpecFaults(spec, `${path}.spec`, claims)];
}

/** Refuses a workload that would not select its own pods. Without a selector it selects none. */
export function selectorFaults({ selector = {}, template: { metadata } }: Document): Cause[] {
  const why = '`selector` does not match template `labels`';
  const mismatch = invalidValue('spec.template.metadata.labels', metadata.labels ?? null, why);
  if (Object.keys(selector).length === 0) return [requiredValue('spec.selector'), mismatch];
  try {
    return matches(selector, metadata.labels) ? [] : [mismatch];
  } catch {
    return [invalidValue('spec.selector', selector, 'invalid label selector')];
  }
}

/** An item of a list, and its path. */
type Listed = readonly [Document, string];

function nameFaults(items: readonly Listed[]): Cause[] {
  return items.flatMap(([{ name }, path], index) => {
    if (!name) return [requiredValue(`${path}.name`)];
    if (items.findIndex(([other]) => other.name === name) < index) return [duplicateValue(`${path}.name`, name)];
    return causesOf(`${path}.name`, name, dnsLabel(name));
  });
}

function containerFaults({ image, volumeMounts = [] }: Document, path: string, volumes: readonly string[]): Cause[] {
  return [
    ...(image ? [] : [requiredValue(`${path}.image`)]),
    ...(volumeMounts as Document[]).flatMap(({ name }, index) =>
      volumes.includes(name) ? [] : [valueNotFound(`${path}.volumeMounts[${index}].name`, name)],
    ),
  ];
}
