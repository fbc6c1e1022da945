import { afterEach, beforeEach } from '@jest/globals';
import * as z from 'zod';
import type { Cluster, Logger, Ref } from 'rxkube';
import { celRule, customKind, versionOf } from 'rxkube/crd';
import { ConfigMap, Deployment, Namespace, Pod } from 'rxkube/kinds';
import { converting, mutating, validating, type Hook } from 'rxkube/webhooks';
import { recordingLogger } from '../../support/loggers.js';

const group = 'hooks.example.com';

export const Ticket = customKind({
  group,
  version: 'v1',
  kind: 'Ticket',
  plural: 'tickets',
  namespaced: true,
  spec: z.object({
    seats: z.int().check(celRule('self <= 10', { message: 'too many' })),
    tier: z.string().default('basic'),
    note: z.string().optional(),
  }),
  status: z.object({ sold: z.int().optional() }),
  scale: { spec: 'seats', status: 'sold' },
});

export const Plan = customKind({
  group,
  version: 'v1',
  kind: 'Plan',
  plural: 'plans',
  namespaced: true,
  spec: z.object({ replicas: z.int().optional(), note: z.string().optional(), zone: z.string().default('north') }),
  status: z.object({ ready: z.int().optional() }),
});

/** The versions differ in the name of one field. No plan whose note is `broken` converts to this one. */
export const PlanV2 = versionOf(Plan, {
  version: 'v2',
  spec: z.object({ size: z.int().optional(), note: z.string().optional(), zone: z.string().optional() }),
  status: z.object({ ready: z.int().optional() }),
  toStored: ({ spec, ...plan }) => ({
    ...plan,
    spec: spec && { replicas: spec.size, note: spec.note, zone: spec.zone },
  }),
  fromStored: ({ spec, ...plan }) => {
    if (spec?.note === 'broken') throw new Error('cannot be converted');
    return { ...plan, spec: spec && { size: spec.replicas, note: spec.note, zone: spec.zone } };
  },
});

/** One call of a hook. */
export interface Heard {
  readonly hook: string;
  readonly object: any;
  readonly [field: string]: any;
}

/** What one test works with, in a namespace of its own. */
export interface Stage {
  cluster: Cluster;
  namespace: string;
  at(name: string): Ref;
  /** What each hook does in this test, by its name. Default: nothing. */
  script: Record<string, (object: any, context: any) => unknown>;
  heard: Heard[];
  /** The calls of one hook. A real server may repeat a call when its cache was stale, so a test reads the last. */
  last(hook: string): Heard;
  /** What the client has logged. */
  logged: string[];
}

const stage = {
  at: (name) => ({ namespace: stage.namespace, name }),
  last: (hook) => stage.heard.findLast((call) => call.hook === hook)!,
} as Stage;

function scripted(hook: string) {
  return (object: any, context: any) => {
    const { deny, warn, signal, ...told } = context;
    if (context.namespace !== stage.namespace && !stage.script[hook]) return undefined;
    stage.heard.push(JSON.parse(JSON.stringify({ hook, object, ...told })));
    return stage.script[hook]?.(object, context);
  };
}

const mutator = (name: string, kind: any, options = {}) => mutating(kind, scripted(name), { name, ...options });
const validator = (name: string, kind: any, options = {}) => validating(kind, scripted(name), { name, ...options });
const operations = ['CREATE', 'UPDATE', 'DELETE'];

/** The hooks of every test. */
export const HOOKS: Hook[] = [
  mutator('first', Ticket, { reinvocationPolicy: 'IfNeeded' }),
  mutator('second', Ticket),
  validator('check', Ticket, { operations }),
  mutator('mutate-part', Ticket, { subresources: ['status', 'scale'] }),
  validator('check-part', Ticket, { subresources: ['status', 'scale'] }),
  validator('labelled', Ticket, { objectSelector: { watched: 'yes' } }),
  validator('guarded', Ticket, { namespaceSelector: { guarded: 'yes' } }),
  validator('hasty', Ticket, { objectSelector: { slow: 'fail' }, timeout: 1000 }),
  validator('lenient', Ticket, { objectSelector: { slow: 'ignore' }, timeout: 1000, failurePolicy: 'Ignore' }),
  mutator('mutate-map', ConfigMap),
  validator('check-map', ConfigMap, { operations }),
  validator('check-scale', Deployment, { subresources: ['scale'] }),
  validator('check-pod', Pod, { subresources: ['', 'eviction', 'exec'], operations: [...operations, 'CONNECT'] }),
  validator('check-namespace', Namespace, { namespaceSelector: { guarded: 'yes' }, operations }),
  mutator('mutate-v2', PlanV2, { objectSelector: { hooked: 'yes' } }),
  validator('check-v2', PlanV2, { objectSelector: { hooked: 'yes' } }),
  converting([Plan, PlanV2]),
];

/** Gives a new client of a server that runs {@link HOOKS} under the name `memory`, and serves their kinds. */
export type Open = (logger: Logger) => Cluster | Promise<Cluster>;

/** Points the stage at a new namespace of a cluster. */
export async function setStage(open: Open): Promise<Stage> {
  const logger = recordingLogger();
  Object.assign(stage, { script: {}, heard: [], logged: logger.lines, cluster: await open(logger) });
  stage.namespace = (await stage.cluster.create(Namespace, { metadata: { generateName: 'hooks-' } })).metadata.name;
  return stage;
}

export function useStage(open: Open): Stage {
  beforeEach(async () => void (await setStage(open)));
  afterEach(() => stage.cluster.close());
  return stage;
}
