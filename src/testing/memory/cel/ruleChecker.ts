import { deepEqual, getField, isRecord } from '../../../model/json.js';
import type { Logger } from '../../../model/logger.js';
import type { Document, ServerObject } from '../document.js';
import type { Cause } from '../refusal.js';
import { propertyOf } from '../schema/decodeCustom.js';
import { counterpartsIn } from '../schema/listItems.js';
import { Evaluator, type Program, type Subject } from './evaluator.js';
import { loadCel } from './peer.js';
import { errorCause, failureCause, NOT_CHECKED, type Rule } from './ruleCauses.js';

const RULES = 'x-kubernetes-validations';
/** After a fault of one of these sorts, a value may not have the type or the size that its rules count on. */
const BLOCKING = /^FieldValue(NotSupported|Required|TooLong|TooMany|TypeInvalid)$/;
const NO_PEER =
  'the in-memory cluster does not check the CEL rules of custom resources until you install the package @bufbuild/cel';

/** Made when the first rule is met. `null` where the peer is not installed. */
let evaluator: Evaluator | null | undefined;
/** What each logger has been told. A suite or a simulation makes hundreds of servers that would all say the same. */
const told = new WeakMap<Logger, Set<string>>();
const ruled = new WeakMap<Document, boolean>();

/** A part of an object. `unchanged` is true when an update has left it, or a part that holds it, as it was. */
interface Place extends Subject {
  readonly path: string;
  readonly unchanged: boolean;
}

/** Checks custom resources against the CEL rules in their schemas, and logs what it cannot check. */
export class RuleChecker {
  constructor(private readonly logger: Logger) {}

  /** The faults of an object by its rules. `found` has those that other checks have found. */
  faultsOf(object: ServerObject, old: ServerObject | undefined, openApi: Document, found: readonly Cause[]): Cause[] {
    if (!hasRules(openApi)) return [];
    if (evaluator === undefined) {
      const cel = loadCel();
      evaluator = cel ? new Evaluator(cel) : null;
    }
    if (!evaluator) return this.tell(NO_PEER);
    if (found.some(({ reason }) => BLOCKING.test(reason))) return [NOT_CHECKED];
    const schema = { ...openApi, 'x-kubernetes-embedded-resource': true };
    return this.faultsAt({ self: object, oldSelf: old, schema, path: '', unchanged: false }, object.kind);
  }

  private faultsAt(given: Place, kind: string): Cause[] {
    if (given.self === null || !hasRules(given.schema)) return [];
    const place = { ...given, unchanged: given.unchanged || deepEqual(given.self, given.oldSelf) };
    return [
      ...((place.schema[RULES] ?? []) as Rule[]).flatMap((rule) => this.ruleFaults(rule, place, kind)),
      ...placesIn(place).flatMap((inner) => this.faultsAt(inner, kind)),
    ];
  }

  private ruleFaults(rule: Rule, place: Place, kind: string): Cause[] {
    const { optionalOldSelf = false, messageExpression } = rule;
    const program = evaluator!.programOf(rule.rule);
    if (program.usesOldSelf && place.oldSelf == null && !optionalOldSelf) return [];
    const run = (expression: Program, text: string) => {
      const result = expression.run(place, optionalOldSelf);
      if (result.type === 'unsupported')
        this.tell(
          `the in-memory cluster skips "${text}" in the CEL rules of ${kind}, because it cannot run it: ${result.why}`,
        );
      return result;
    };
    const result = run(program, rule.rule);
    if (result.type !== 'value') return result.type === 'error' ? [errorCause(rule, place, result.why)] : [];
    // An object that was stored before its rule existed can still be changed elsewhere.
    if (result.value === true || (place.unchanged && !program.usesOldSelf)) return [];
    const message = messageExpression ? run(evaluator!.programOf(messageExpression), messageExpression) : undefined;
    return [failureCause(rule, place, message?.type === 'value' ? message.value : undefined)];
  }

  private tell(message: string): [] {
    const messages = told.get(this.logger) ?? new Set();
    if (!messages.has(message)) this.logger.warn({}, message);
    told.set(this.logger, messages.add(message));
    return [];
  }
}

function hasRules(schema: Document): boolean {
  if (!ruled.has(schema)) {
    const inner = [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties];
    ruled.set(schema, schema[RULES]?.length > 0 || inner.filter(isRecord).some(hasRules));
  }
  return ruled.get(schema)!;
}

function placesIn({ self, oldSelf, schema, path, unchanged }: Place): Place[] {
  if (Array.isArray(self)) {
    const counterpartOf = counterpartsIn(oldSelf, schema);
    return self.map((item: unknown, index) => ({
      self: item,
      oldSelf: counterpartOf(item),
      schema: schema.items ?? {},
      path: `${path}[${index}]`,
      unchanged,
    }));
  }
  return Object.entries(isRecord(self) ? self : {}).map(([key, value]) => ({
    self: value,
    oldSelf: isRecord(oldSelf) ? getField(oldSelf, key) : undefined,
    schema: propertyOf(schema, key) ?? {},
    path: getField(schema.properties, key) ? `${path}${path && '.'}${key}` : `${path}[${key}]`,
    unchanged,
  }));
}
