import Environment from '../../support/environment.js';

/** Skips every test and hook of a file when `globalSetup.js` found no control-plane binaries. */
export default class IntegrationEnvironment extends Environment {
  handleTestEvent(event, state) {
    if (event.name === 'setup' && process.env.RXKUBE_SKIP_INTEGRATION) state.rootDescribeBlock.mode = 'skip';
  }
}
