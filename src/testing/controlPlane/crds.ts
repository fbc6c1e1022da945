import { CustomResourceDefinition } from '../../kinds/apiServer.js';
import type { Status } from '../../model/errors/apiError.js';
import { manifest, type ManifestBody } from '../../model/manifest.js';
import { pollUntil, probe, type ProbeTarget } from './probe.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** Creates a CRD, and resolves when it is established and each of its versions is served. */
export async function establishCrd(
  endpoint: ProbeTarget,
  crd: ManifestBody<CustomResourceDefinition>,
  timeout: number,
): Promise<void> {
  const failure = (why: string) => new Error(`The CustomResourceDefinition ${crd.metadata.name} ${why}`);
  const created = await probe(endpoint, CRDS, manifest(CustomResourceDefinition, crd));
  if (created.code !== 201) throw failure(`was refused: ${(JSON.parse(created.body) as Status).message}`);

  const { group, names, versions } = crd.spec;
  const lists = versions.filter(({ served }) => served).map(({ name }) => `/apis/${group}/${name}/${names.plural}`);

  async function isServed(): Promise<boolean> {
    const { body } = await probe(endpoint, `${CRDS}/${crd.metadata.name}`);
    const conditions = (JSON.parse(body) as CustomResourceDefinition).status?.conditions ?? [];
    const clash = conditions.find(({ type, status }) => type === 'NamesAccepted' && status === 'False');
    if (clash) throw failure(`was refused: ${clash.message}`);
    if (!conditions.some(({ type, status }) => type === 'Established' && status === 'True')) return false;
    const replies = await Promise.all(lists.map((path) => probe(endpoint, path)));
    return replies.every(({ code }) => code !== 404 && code !== 429);
  }

  if (!(await pollUntil(isServed, timeout))) throw failure(`was not established after ${timeout} ms`);
}
