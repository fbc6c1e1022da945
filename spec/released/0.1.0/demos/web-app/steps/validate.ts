import { Blocked } from '../blocked.js';
import { groupNameOf } from '../children/names.js';
import { OPERATOR_SETTINGS } from '../children/settings.js';
import type { WebApp } from '../kinds.js';
import { CREDENTIAL_KEYS, type Credentials } from './dereference.js';

/** An app that can be built. `build` takes nothing else, so it has no failures of its own. */
export interface ValidApp {
  readonly app: WebApp;
  readonly credentials: Credentials;
}

/** A StatefulSet with a longer name is accepted, and then cannot label its pods. */
const LONGEST_NAME = 52;

/** Step 2: checks what the CRD's schema does not, or throws {@link Blocked} with all that is wrong with the spec. */
export function validate(app: WebApp, credentials: Credentials): ValidApp {
  const problems = [...nameProblems(app), ...roleProblems(app), ...configProblems(app)];
  if (problems.length > 0) throw new Blocked('InvalidSpec', problems.join('; '));

  const missing = CREDENTIAL_KEYS.filter((key) => !credentials.keys.includes(key));
  if (missing.length > 0) {
    throw new Blocked('InvalidCredentials', `The Secret "${credentials.metadata.name}" has no ${missing.join(' or ')}`);
  }
  return { app, credentials };
}

function* nameProblems(app: WebApp): Iterable<string> {
  if (!/^[a-z][^.]*$/.test(app.metadata.name)) {
    yield 'metadata.name must start with a letter and have no dot, because Services are named after it';
  }
  for (const name of app.spec.roleGroups.map((group) => groupNameOf(app, group))) {
    if (name.length > LONGEST_NAME) yield `the name "${name}" is longer than ${LONGEST_NAME} characters`;
  }
}

function* roleProblems({ spec }: WebApp): Iterable<string> {
  const roles = new Set(spec.roleGroups.map(({ role }) => role));
  if (!roles.has('web')) yield 'spec.roleGroups needs a web group';
  if (roles.has('worker') && !roles.has('store')) yield 'spec.roleGroups has workers, but no store for their jobs';
}

function* configProblems({ spec }: WebApp): Iterable<string> {
  const keys = [spec, ...spec.roleGroups].flatMap(({ config }) => Object.keys(config));
  for (const key of new Set(keys)) {
    if (!/^[A-Za-z_]\w*$/.test(key)) yield `config "${key}" is no name for an environment variable`;
    if (OPERATOR_SETTINGS.some((name) => name === key)) yield `config "${key}" is set by the operator`;
  }
}
