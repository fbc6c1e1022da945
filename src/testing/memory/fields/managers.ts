import type { ManagedFieldsEntry } from '../../../model/object.js';
import { Refusal } from '../refusal.js';
import { pathsOf, type OwnedFields } from './fieldSet.js';

/** An entry of `managedFields`, which may own nothing for the moment. */
export interface Manager extends ManagedFieldsEntry {
  readonly fieldsV1?: OwnedFields;
}

/** Tells managers apart. One that applies is the same in every API version; one that updates is not. */
export function managerIdOf({ manager, operation, apiVersion, subresource }: ManagedFieldsEntry): string {
  return JSON.stringify({
    manager,
    operation,
    apiVersion: operation === 'Update' ? apiVersion : undefined,
    subresource,
  });
}

/** The managers that own something, in the server's order, or `undefined` for none. */
export function entriesOf(managers: readonly Manager[]): Manager[] | undefined {
  const rank = (entry: Manager): string =>
    [entry.operation, entry.time, entry.manager, entry.apiVersion, entry.subresource].join('\0');
  const entries = managers.filter(({ fieldsV1 }) => fieldsV1).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  return entries.length > 0 ? entries : undefined;
}

/** The refusal of an apply that would change `fieldsV1` of each of these managers. */
export function applyConflict(losers: readonly Manager[]): Refusal {
  const conflicts = losers
    .toSorted((a, b) => (managerIdOf(a) < managerIdOf(b) ? -1 : 1))
    .map((loser) => ({ who: describe(loser), paths: pathsOf(loser.fieldsV1) }));
  const causes = conflicts.flatMap(({ who, paths }) =>
    paths.map((field) => ({ reason: 'FieldManagerConflict', message: `conflict with ${who}`, field })),
  );
  const lines = conflicts.flatMap(({ who, paths }) => [`conflicts with ${who}:`, ...paths.map((path) => `- ${path}`)]);
  const message =
    causes.length === 1
      ? `Apply failed with 1 conflict: ${causes[0]!.message}: ${causes[0]!.field}`
      : `Apply failed with ${causes.length} conflicts: ${lines.join('\n')}`;
  return new Refusal(409, { message, reason: 'Conflict', details: { causes } });
}

function describe({ manager, operation, apiVersion, subresource }: Manager): string {
  const through = subresource ? ` with subresource "${subresource}"` : '';
  return `${JSON.stringify(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}
