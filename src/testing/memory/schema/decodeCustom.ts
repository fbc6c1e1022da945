import { cloneJson, getField, isRecord, setField } from '../../../model/json.js';
import type { Document } from '../document.js';
import { metadataSchema } from './builtInSchema.js';
import { decodeBuiltIn } from './decodeBuiltIn.js';

export interface DecodeOptions {
  /** Leaves in a custom resource the nulls that its schema does not allow. */
  readonly keepNulls?: boolean;
  /** Only prunes a custom resource. */
  readonly withoutDefaults?: boolean;
}

/** A copy of a custom resource without the fields and nulls that its OpenAPI schema lacks, and with its defaults. */
export function decodeCustom(object: Document, openApi: Document, options: DecodeOptions = {}): Document {
  const { apiVersion, kind, metadata, ...content } = object;
  return {
    apiVersion,
    kind,
    ...decodeObject(content, openApi, options),
    metadata: decodeBuiltIn(metadata ?? {}, metadataSchema(), '.metadata'),
  };
}

/** The OpenAPI schema of an object's entry, if it has one. */
export function propertyOf(openApi: Document, key: string): Document | undefined {
  const { properties, additionalProperties } = openApi;
  return getField<Document>(properties, key) ?? (isRecord(additionalProperties) ? additionalProperties : undefined);
}

function decodeValue(value: unknown, openApi: Document, options: DecodeOptions): unknown {
  if (Array.isArray(value))
    return openApi.items ? value.map((item) => decodeValue(item, openApi.items, options)) : value;
  if (!isRecord(value)) return value;
  return openApi['x-kubernetes-embedded-resource']
    ? decodeCustom(value, openApi, options)
    : decodeObject(value, openApi, options);
}

function decodeObject(value: Document, openApi: Document, options: DecodeOptions): Document {
  const open = openApi['x-kubernetes-preserve-unknown-fields'] || openApi.additionalProperties === true;
  const result: Document = {};
  for (const key of new Set([...Object.keys(value), ...Object.keys(openApi.properties ?? {})])) {
    const property = propertyOf(openApi, key);
    const given = getField(value, key);
    if (!property) {
      if (open) setField(result, key, given);
      continue;
    }
    const unset = given === undefined || (given === null && !property.nullable);
    const fallback: unknown = options.withoutDefaults ? undefined : property.default;
    const chosen = unset ? (cloneJson(fallback) ?? (options.keepNulls ? given : undefined)) : given;
    if (chosen !== undefined) setField(result, key, decodeValue(chosen, property, options));
  }
  return result;
}
