import * as dashboard from './demos/dashboard/demo.js';
import * as hub from './demos/hub/demo.js';
import * as selector from './demos/selector/demo.js';
import * as things from './demos/things/demo.js';
import * as webApp from './demos/web-app/demo.js';

export const version = '0.1.0';
export const demos = { things, selector, 'web-app': webApp, hub };
export { dashboard };
export { MyThing, MyThingConfig } from './demos/things/kinds.js';
export { thingOperator } from './demos/things/operator.js';
export { reportFailure } from './demos/web-app/steps/updateStatus.js';
export { WebApp } from './demos/web-app/kinds.js';
export * as literals from './literals.js';
export * as shops from './shops.js';
export { stories } from './stories.js';
