import { messageOf } from '../../../model/errors/errors.js';
import { getField } from '../../../model/json.js';
import { matcherOf } from '../../../model/selectors/labelSelector.js';
import { valueAtPath, type ServerObject } from '../document.js';
import { badRequest } from '../refusal.js';
import type { Call } from './call.js';

type Test = (object: ServerObject) => boolean;

const ALWAYS_SELECTABLE = { 'metadata.name': '', 'metadata.namespace': '' };
/** Selectors whose name is not their path. */
const ALIASES = { 'status.successful': 'status.succeeded' };

/** Which objects a list or a watch is about: those in its namespace that match its selectors. */
export function selectionOf(call: Call): Test {
  const { namespace, query } = call;
  const tests = [labelTest(query.labelSelector ?? ''), ...fieldTests(call)];
  return (object) => (!namespace || object.metadata.namespace === namespace) && tests.every((test) => test(object));
}

function labelTest(selector: string): Test {
  try {
    const matches = matcherOf(selector);
    return ({ metadata }) => matches(metadata.labels);
  } catch (error) {
    throw badRequest(`unable to parse requirement: ${messageOf(error)}`);
  }
}

function fieldTests({ query: { fieldSelector = '' }, resource }: Call): Test[] {
  const selectable = { ...ALWAYS_SELECTABLE, ...resource.traits.selectable };
  return (fieldSelector.match(/(?:\\.?|[^\\,])+/gs) ?? []).map((term) => {
    const [, field, operator, escaped] = /^(.*?)(!=|==|=)((?:\\[\\,=]|[^\\=])*)$/s.exec(term) ?? [];
    if (field === undefined || field.includes('=')) {
      throw badRequest(`invalid selector: '${fieldSelector}'; can't understand '${term}'`);
    }
    const unset = getField<string>(selectable, field);
    if (unset === undefined) {
      const known = 'is not a known field selector: only "metadata.name", "metadata.namespace"';
      throw badRequest(resource.traits.selectable ? `field label not supported: ${field}` : `"${field}" ${known}`);
    }
    const path = getField<string>(ALIASES, field) ?? field;
    const value = escaped!.replace(/\\(.)/g, '$1');
    return (object) => (String(valueAtPath(object, path) ?? unset) === value) === (operator !== '!=');
  });
}
