import type { ApiError } from '../../model/errors/apiError.js';
import { withPrefix } from '../objectRequests.js';
import { extraPartsOf, type ExtraPart } from './extraParts.js';
import type { FieldSetPath } from './fieldPaths.js';
import { hasSameHash } from './manifestHash.js';
import { holdsDefault } from './serverDefaults.js';
import { mostThatPass, refusalIfAny, REFUSALS, tryPatch, tryWithout, type Trial } from './trials.js';

const BLOCKED_BY_OTHER_FIELDS =
  "Another writer's fields are in the way, so remove them, or delete the object to have it made again " +
  '(kubectl get -o yaml --show-managed-fields shows whose they are)';

/** The refusals that extra parts can cause. Two ports of a Service with one `nodePort` give a 500. */
export const OBSTRUCTIONS: readonly number[] = [...REFUSALS, 500];

/** How often a refusal that is no 422 must come and go with the obstacles, before it is blamed on them. */
const CONFIRMATIONS = 3;

/** The extra parts that must go, and the merge in which they were found. */
export interface Obstacles {
  readonly trial: Trial;
  readonly parts: readonly ExtraPart[];
}

/** Whether a part is left over from the field manager's own plain writes, which an adoption removes anyway. */
type IsLeftover = (path: FieldSetPath) => boolean;

/** Whether a foreign part may be another version of something that the manifest sets. */
type IsRival = (part: ExtraPart) => boolean;

/** One of the errors that a 422 lists. */
interface Cause {
  readonly reason?: string;
  readonly message?: string;
  readonly field?: string;
}

/** The server's refusal of a dry run without some parts, or `undefined`. */
type Judge = (dropped: readonly ExtraPart[]) => Promise<ApiError | undefined>;

/**
 * Finds by dry runs the extra parts because of which the server has refused an apply. When there are none, or they may
 * not be removed, it rejects with `refusal`. It changes nothing.
 *
 * A forced apply wins only the fields that both sides set. If someone changes a Service's port `http` from 80 to 81,
 * the merge has both ports under one name, which is invalid. So is `strategy: Recreate` with the `rollingUpdate` that the
 * server once defaulted.
 */
export async function findObstacles(
  given: Trial,
  refusal: ApiError,
  isLeftover: IsLeftover = () => false,
): Promise<Obstacles> {
  const found = await reproduce(given, refusal);
  if (!found) throw refusal;
  const { trial, extras, judge, errors } = found;

  const isRival = (part: ExtraPart) => part.collides || (part.isBesideAddition && isLeftover(part.path));
  const suspects = besideCauses(extras, refusal, isRival, hasSameHash(trial.object, trial.wanted));
  const parts =
    (await offendersAmong(suspects, errors, judge)) ??
    (await offendersInGroups(await suspectGroupsOf(trial, extras, refusal, isRival), judge));
  if (!parts) {
    const foreign = extras.filter((part) => part.isForeign && isContent(part));
    const isBlocked = refusal.code === 422 && foreign.length > 0 && !(await judge(foreign));
    throw isBlocked ? withPrefix(refusal, BLOCKED_BY_OTHER_FIELDS) : refusal;
  }
  if (refusal.code !== 422 && !(await isConfirmed(parts, judge))) throw refusal;
  for (const { path, isForeign } of parts) {
    if (!isForeign && !(await holdsDefault(trial, path))) throw withPrefix(refusal, BLOCKED_BY_OTHER_FIELDS);
  }
  return { trial, parts };
}

/** Our merge only approximates the server's. Unless a dry run of it is refused too, further dry runs prove nothing. */
async function reproduce(given: Trial, refusal: ApiError) {
  // While the server finds the object invalid, a 500 is a failure of the search and no verdict.
  const codes = refusal.code === 500 ? OBSTRUCTIONS : REFUSALS;
  let tried = 0;
  for (const trial of [given, { ...given, mergesAllMaps: true }]) {
    const extras = extraPartsOf(trial);
    if (extras.length === tried) continue;
    tried = extras.length;
    const judge: Judge = (dropped) => refusalIfAny(tryWithout(trial, dropped), codes);
    const again = await judge([]);
    if (again?.code === refusal.code) return { trial, extras, judge, errors: countErrors(again) };
  }
  return undefined;
}

/**
 * The parts in or beside the fields that a 422 names. Foreign ones come first. A limit, such as `maxItems`, costs another
 * writer a part only if that is a rival, or if the manifest is unchanged and so restores what the part has displaced.
 */
function besideCauses(
  extras: readonly ExtraPart[],
  refusal: ApiError,
  isRival: IsRival,
  isUnchanged: boolean,
): ExtraPart[] {
  const isBlamed = (part: ExtraPart, cause: Cause) => {
    const [names, holder] = [fieldNamedBy(cause), holderOf(part.path).join('.')];
    if (holder !== names.join('.') && holder !== names.slice(0, -1).join('.')) return false;
    // A policy's cause names no field, so it is left to `suspectGroupsOf`.
    if (names.length === 0) return !part.isForeign;
    return !part.isForeign || isUnchanged || isRival(part) || !mayBeLimit(cause, part);
  };
  return foreignFirst(extras.filter((part) => causesOf(refusal).some((cause) => isBlamed(part, cause))));
}

/** Whether `cause` counts items or keys, or is about the whole list that `part` is in, as a CEL rule on its size is. */
function mayBeLimit(cause: Cause, { path }: ExtraPart): boolean {
  const isItem = !path.at(-1)!.startsWith('f:');
  const namesList = fieldNamedBy(cause).join('.') === holderOf(path).join('.') && !cause.field?.endsWith(']');
  return cause.reason === 'FieldValueTooMany' || (isItem && namesList);
}

/**
 * Where else the obstacles may be, for a refusal that names a larger field, as a CEL rule does, or none, as admission does.
 * Of others' parts only rivals are suspected, so a port or a sidecar is never removed to please a quota or a policy.
 */
async function suspectGroupsOf(
  trial: Trial,
  extras: readonly ExtraPart[],
  refusal: ApiError,
  isRival: IsRival,
): Promise<ExtraPart[][]> {
  const named = causesOf(refusal).map(fieldNamedBy);
  const isInScope = ({ path }: ExtraPart) =>
    named.length === 0 || named.some((names) => names.every((name, index) => holderOf(path)[index] === name));
  const content = extras.filter(isContent);
  const unowned = content.filter((part) => !part.isForeign);
  const candidates = content.filter((part) => part.isForeign && isRival(part) && isInScope(part));
  // A rival is valid until the manifest's version joins it. If the object is refused as it is, a policy is the cause.
  const rivals = candidates.length > 0 && (await refusalIfAny(tryPatch(trial, []), OBSTRUCTIONS)) ? [] : candidates;
  const defaults = unowned.filter(isInScope);
  const groups = [[...rivals, ...unowned.filter((part) => part.isBesideAddition)], defaults];
  return rivals.length > 0 && defaults.length > 0 ? [...groups, [...rivals, ...defaults]] : groups;
}

/** The suspects that must go: it leaves them out until the object is valid, then puts back each that keeps it valid. */
async function offendersAmong(suspects: readonly ExtraPart[], errors: number, judge: Judge) {
  const dropped: ExtraPart[] = [];
  for (const suspect of suspects) {
    const left = countErrors(await judge([...dropped, suspect]));
    // Leaving it out made things worse: another field refers to it, as a sidecar's mount does to its volume.
    if (left > errors) continue;
    dropped.push(suspect);
    if ((errors = left) === 0) return fewestOf(dropped, judge);
  }
  return undefined;
}

/** The parts that must go, from the first group without which the object is accepted. */
async function offendersInGroups(groups: readonly (readonly ExtraPart[])[], judge: Judge) {
  for (const group of groups) if (group.length > 0 && !(await judge(group))) return fewestOf(group, judge);
  return undefined;
}

async function fewestOf(dropped: readonly ExtraPart[], judge: Judge): Promise<ExtraPart[]> {
  const besides = (kept: readonly ExtraPart[]) => dropped.filter((part) => !kept.includes(part));
  const canStay = async (kept: readonly ExtraPart[]) => kept.length < dropped.length && !(await judge(besides(kept)));
  return besides(await mostThatPass(foreignFirst(dropped), canStay));
}

/** A webhook that is down for a moment, or a quota that is full, also refuses one dry run and not the next. */
async function isConfirmed(offenders: readonly ExtraPart[], judge: Judge): Promise<boolean> {
  for (let round = 0; round < CONFIRMATIONS; round++) {
    for (const kept of offenders) if (!(await judge(offenders.filter((part) => part !== kept)))) return false;
    if (await judge(offenders)) return false;
  }
  return true;
}

/** How many validation errors a dry run has found, or `Infinity` when it was refused without a list of them. */
function countErrors(refusal: ApiError | undefined): number {
  return refusal ? causesOf(refusal).length || Infinity : 0;
}

function causesOf({ code, status }: ApiError): readonly Cause[] {
  return (code === 422 && status?.details?.causes) || [];
}

/**
 * The field of a cause, as `['spec', 'ports', 'name']` for `spec.ports[1].name`. Indexes are left out, because
 * they count in the server's merged list, which we never see. A cause with no field is about the whole object.
 */
function fieldNamedBy({ field, message }: Cause): string[] {
  // A schema's `oneOf` names its field only in the message.
  const named = field && field !== '<nil>' ? field : message?.match(/"([^"]+)" must validate one and only one/)?.[1];
  return named ? named.replace(/\[[^\]]*\]/g, '').split('.') : [];
}

/** The names of the fields around a part. */
function holderOf(path: FieldSetPath): string[] {
  return path.slice(0, -1).flatMap((key) => (key.startsWith('f:') ? key.slice(2) : []));
}

function isContent({ path: [field] }: ExtraPart): boolean {
  return field !== 'f:metadata';
}

function foreignFirst(parts: readonly ExtraPart[]): ExtraPart[] {
  return parts.toSorted((a, b) => Number(b.isForeign) - Number(a.isForeign));
}
