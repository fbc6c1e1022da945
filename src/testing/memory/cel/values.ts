import type { CelValue } from '@bufbuild/cel';
import { getField, isRecord } from '../../../model/json.js';
import { writeJson } from '../../../model/jsonText.js';
import type { Document } from '../document.js';
import { propertyOf } from '../schema/decodeCustom.js';
import { durationNanosOf } from '../schema/formats.js';
import { UNORDERED, type Standard } from './library/lists.js';
import type { Cel } from './peer.js';

const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };

/** A JSON value as a rule sees it, which its schema decides. It throws for a text that does not have its format. */
export function celValueOf(cel: Cel, standard: Standard, root: unknown, rootSchema: Document): CelValue {
  function convert(value: unknown, schema: Document | undefined): CelValue {
    if (typeof value === 'number') return schema?.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
    if (typeof value === 'string') return fromText(value, schema?.format);
    if (!Array.isArray(value) && !isRecord(value)) return value as boolean | null;
    // No rule can look into a value without a schema, which may be of any depth. It can only compare it.
    if (!schema) return writeJson(value, { sortKeys: true });
    if (isRecord(value)) return cel.celMap(new Map(entriesOf(value, schema)));
    const list = cel.celList(value.map((item) => convert(item, schema.items)));
    if ((schema['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic') UNORDERED.add(list);
    return list;
  }

  function entriesOf(object: Document, schema: Document): [string, CelValue][] {
    return Object.entries(object).flatMap(([key, value]): [string, CelValue][] => {
      if (key === 'metadata' && schema['x-kubernetes-embedded-resource'])
        return [[key, convert(value, { properties: {}, ...schema.properties?.metadata })]];
      if (!getField(schema.properties, key)) return [[key, convert(value, propertyOf(schema, key))]];
      if (value === null) return [];
      const converted = convert(value, schema.properties[key]);
      return spellingsOf(key).map((name) => [name, converted]);
    });
  }

  function fromText(text: string, format: unknown): CelValue {
    if (format === 'byte') return Uint8Array.from(Buffer.from(text, 'base64'));
    if (format === 'date') return standard('timestamp', `${text}T00:00:00Z`);
    if (format === 'date-time') return standard('timestamp', text.toUpperCase());
    return format === 'duration' ? standard('duration', `${durationNanosOf(text)}ns`) : text;
  }

  return convert(root, rootSchema);
}

/** The names by which a rule selects a property. */
function spellingsOf(key: string): string[] {
  return RESERVED.test(key) ? [`__${key}__`, key] : [key.replace(/__|[./-]/g, (part) => `__${ESCAPES[part]}__`)];
}
