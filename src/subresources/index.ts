export * from './containers/index.js';
