import { afterEach, beforeEach } from '@jest/globals';
import { operatorGroup, type OperatorGroup } from './operatorGroup.js';
import type { SharedPlane } from './plane.js';

/** Gives each test an `operatorGroup`, and ends the processes that it started. */
export function useOperators(plane: SharedPlane): OperatorGroup {
  const operators = {} as OperatorGroup;
  beforeEach(async () => void Object.assign(operators, await operatorGroup(plane)));
  afterEach(() => operators.stop?.());
  return operators;
}
