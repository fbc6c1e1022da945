import { copyRules } from './copies.js';
import { createOnceRules } from './createOnce.js';
import { driftRules } from './drift.js';
import { dryRunRules } from './dryRun.js';
import { earlierWriteRules } from './earlierWrites.js';
import { emptyValueRules } from './emptyValues.js';
import { eventRules } from './events.js';
import { finalizerRules } from './finalizers.js';
import { gateRules } from './gates.js';
import { handOverRules } from './handOver.js';
import { keepRules } from './keep.js';
import { oddObjectRules } from './oddObjects.js';
import { ownershipRules } from './ownership.js';
import { pruningRules } from './pruning.js';
import { replacementRules } from './replacement.js';
import { retentionRules } from './retention.js';
import { selfTargetRules } from './selfTarget.js';
import { statusRules } from './status.js';
import { writingRules } from './writing.js';

/** The rules that hold on a real API server and on the in-memory one alike. */
export function applyRules(scene) {
  for (const rules of [
    writingRules,
    driftRules,
    emptyValueRules,
    copyRules,
    earlierWriteRules,
    ownershipRules,
    pruningRules,
    selfTargetRules,
    createOnceRules,
    gateRules,
    replacementRules,
    retentionRules,
    keepRules,
    handOverRules,
    statusRules,
    eventRules,
    finalizerRules,
    dryRunRules,
    oddObjectRules,
  ]) {
    rules(scene);
  }
}
