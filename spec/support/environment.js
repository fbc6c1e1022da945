import { AsyncLocalStorage } from 'node:async_hooks';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/** Globals that no test replaces, unlike `Date` and `setTimeout`. */
const BUILT_INS = `Array, ArrayBuffer, BigInt, Boolean, Error, Function, JSON, Map, Math, Number, Object, Promise, Proxy,
  Reflect, RegExp, Set, String, Symbol, TypeError, Uint8Array, WeakMap, WeakSet, isFinite, isNaN, parseInt`;

const storages = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (...args) {
  storages.add(this);
  return run.apply(this, args);
};

/** Jest's environment for Node, without two costs of its sandbox. */
export default class Environment extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    // In a `vm` context, each use of a global calls into Node. A constant of the same name is an ordinary variable.
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.context);
  }

  async teardown() {
    // Jest and the source make new storages for each spec file. Node 20 visits every storage that was ever used for
    // each new Promise, so each file would be slower than the one before, and would never be freed.
    for (const storage of storages) storage.disable();
    storages.clear();
    await super.teardown();
  }
}
