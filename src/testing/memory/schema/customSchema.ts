import { isRecord } from '../../../model/json.js';
import type { Document } from '../document.js';
import { metadataSchema } from './builtInSchema.js';
import { ANY, type Schema } from './schema.js';

/** The OpenAPI schema of a custom kind that has no CustomResourceDefinition: it takes anything. */
export const SCHEMALESS: Document = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** How server-side apply sees a custom resource with this OpenAPI schema. */
export function customSchema(openApi: Document): Schema {
  return convert({ ...openApi, 'x-kubernetes-embedded-resource': true });
}

function convert(openApi: Document): Schema {
  if (openApi.type === 'array') {
    const listType = openApi['x-kubernetes-list-type'] ?? 'atomic';
    const keys = listType === 'atomic' ? undefined : (openApi['x-kubernetes-list-map-keys'] ?? []);
    return { type: 'array', items: convert(openApi.items ?? {}), keys, default: openApi.default };
  }
  if (openApi.type !== 'object') return { ...(openApi.type ? { type: openApi.type } : ANY), default: openApi.default };

  const fields = new Map(
    Object.entries<Document>(openApi.properties ?? {}).map(([name, field]) => [name, convert(field)]),
  );
  if (openApi['x-kubernetes-embedded-resource']) {
    fields.set('apiVersion', { type: 'string' }).set('kind', { type: 'string' }).set('metadata', metadataSchema());
  }
  const open = openApi['x-kubernetes-preserve-unknown-fields'] || openApi.additionalProperties || fields.size === 0;
  return {
    type: 'object',
    fields,
    values: isRecord(openApi.additionalProperties) ? convert(openApi.additionalProperties) : open ? ANY : undefined,
    atomic: openApi['x-kubernetes-map-type'] === 'atomic',
    default: openApi.default,
  };
}
