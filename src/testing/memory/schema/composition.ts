import type { Document } from '../document.js';
import { invalidValue, NO_FIELD, type Cause } from '../refusal.js';

/** The faults of one value by `anyOf`, `oneOf`, `allOf` and `not`. `faultsBy` checks it against one of their schemas. */
export function compositionFaults(
  { anyOf, oneOf, allOf, not }: Document,
  path: string,
  faultsBy: (schema: Document) => Cause[],
): Cause[] {
  const broken = (rule: string): Cause =>
    invalidValue(NO_FIELD, '', `"${path.replace(/^status(\.|$)/, '')}" must ${rule}`);
  const tried = (schemas: Document[]) => {
    const faults = schemas.map(faultsBy);
    const [closest = []] = faults.toSorted((a, b) => a.length - b.length);
    return { valid: faults.filter(({ length }) => length === 0).length, closest, all: faults.flat() };
  };
  const causes: Cause[] = [];
  if (anyOf?.length) {
    const { valid, closest } = tried(anyOf);
    if (valid === 0) causes.push(broken('validate at least one schema (anyOf)'), ...closest);
  }
  if (oneOf?.length) {
    const { valid, closest } = tried(oneOf);
    const found = valid === 0 ? 'none valid' : `${valid} valid alternatives`;
    if (valid !== 1) causes.push(broken(`validate one and only one schema (oneOf). Found ${found}`), ...closest);
  }
  if (allOf?.length) {
    const { valid, all } = tried(allOf);
    const none = valid === 0 ? '. None validated' : '';
    if (all.length > 0) causes.push(...all, broken(`validate all the schemas (allOf)${none}`));
  }
  if (not && faultsBy(not).length === 0) causes.push(broken('not validate the schema (not)'));
  return causes;
}
