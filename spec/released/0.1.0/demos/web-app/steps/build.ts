import type { Prepared } from 'rxkube';
import { accountOf, bindingOf, keySecretOf } from '../children/identity.js';
import { serviceOf } from '../children/service.js';
import { configMapOf } from '../children/settings.js';
import { deploymentOf, statefulSetOf } from '../children/workloads.js';
import type { RoleGroup } from '../kinds.js';
import { resources, type AppResources } from './apply.js';
import type { ValidApp } from './validate.js';

/** Step 3: says which children the app should have. It is pure. Whatever it leaves out is pruned. */
export function build(valid: ValidApp): AppResources<Prepared> {
  const { app } = valid;
  const groupsOf = (...roles: RoleGroup['role'][]) => app.spec.roleGroups.filter(({ role }) => roles.includes(role));
  return resources.prepare(app, {
    accounts: [accountOf(app)],
    bindings: [bindingOf(app)],
    secrets: [keySecretOf(app)],
    configMaps: app.spec.roleGroups.map((group) => configMapOf(app, group)),
    services: groupsOf('web', 'store').map((group) => serviceOf(app, group)),
    statefulSets: groupsOf('store').map((group) => statefulSetOf(valid, group)),
    deployments: groupsOf('web', 'worker').map((group) => deploymentOf(valid, group)),
  });
}
