// Writes an object that breaks a CEL rule, and gives the code of the reply.
import { defineKind } from 'rxkube';
import { memoryCluster } from 'rxkube/testing';

const [group, names] = ['example.com', { kind: 'Thing', plural: 'things' }];
const Thing = defineKind({ apiVersion: `${group}/v1`, ...names, namespaced: false });
const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-validations': [{ rule: "b'a' != bytes('a')" }] } };
const definition = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `things.${group}` },
  spec: { group, names, scope: 'Cluster', versions: [{ name: 'v1', served: true, storage: true, schema }] },
};

export const verdict = () =>
  memoryCluster({ objects: [definition] })
    .create(Thing, { metadata: { name: 'a' } })
    .then(
      () => 201,
      (error) => error.code,
    );
