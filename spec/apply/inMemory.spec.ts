import { CustomResourceDefinition } from '../../src/kinds/index.js';
import { manifest } from '../../src/model/index.js';
import { MemoryServer } from '../../src/testing/memory/memoryServer.js';
import { memoryTransport } from '../../src/testing/memory/memoryTransport.js';
import { applyRules } from './rules/index.js';
import { useScene } from './support/scene.js';
import { crds, Missing } from './support/webApp.js';

// spec/integration/apply/apply.spec.ts runs the same rules on real servers.
const objects = crds.map((crd) => manifest(CustomResourceDefinition, crd));
const servers = {
  home: new MemoryServer({ seed: 'home', objects, absent: [Missing] }),
  away: new MemoryServer({ seed: 'away', objects }),
};

applyRules(useScene((server) => memoryTransport(servers[server])));
