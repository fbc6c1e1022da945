import { flawOf, type Mapping, type Node } from './nodes.js';
import { fieldsOf, isNull, valueOf } from './values.js';

interface ObjectType {
  readonly apiVersion: string;
  readonly kind: string;
}

/**
 * Adds the object that `node` is to `objects`, or each of its items when it is a List. `implied` is the type of an item
 * that names none, as in the ConfigMapList that the server sends.
 */
export function collectObjects(node: Node, objects: object[], implied?: ObjectType): void {
  if (node.kind !== 'mapping') {
    const found =
      node.kind === 'sequence' ? 'a list: put its objects in the items of a "kind: List"' : 'a single value';
    throw flawOf(node, `expected an object with apiVersion and kind, but found ${found}`);
  }
  checkIsOne(node);
  const fields = fieldsOf(node);
  const named = {
    apiVersion: textOf(fields.get('apiVersion'), 'apiVersion'),
    kind: textOf(fields.get('kind'), 'kind'),
  };
  const type = implied && !named.apiVersion && !named.kind ? implied : named;
  const items = fields.get('items');
  if (items && isList(type.kind, items, fields.get('metadata'))) {
    if (items.kind !== 'sequence' && !isNull(items)) throw flawOf(items, 'the items of a List must be a list');
    const itemType = { apiVersion: type.apiVersion, kind: type.kind.replace(/List$/, '') };
    for (const [index, item] of (items.kind === 'sequence' ? items.items : []).entries()) {
      if (isNull(item)) throw flawOf(items, `item ${index + 1} of the List is empty`);
      collectObjects(item, objects, itemType.kind ? itemType : undefined);
    }
    return;
  }
  const missing = (['apiVersion', 'kind'] as const).filter((field) => !type[field]);
  if (missing.length > 0) throw flawOf(node, `the object has no ${missing.join(' and no ')}`);
  if (type.kind === 'List') throw flawOf(node, 'the List has no items');
  checkMetadata(fields.get('metadata'));
  const object = valueOf(node) as { metadata?: unknown };
  objects.push({ ...object, ...type, metadata: object.metadata ?? {} });
}

/** Of files that were joined with `cat`, kubectl would mix the objects into one, under the last one's name. */
function checkIsOne({ pairs }: Mapping): void {
  const pairsOf = (name: string) => pairs.filter(([key]) => key.kind === 'scalar' && key.text === name);
  const kinds = pairsOf('kind');
  if (kinds.length < 2) return;
  const kindsDiffer = new Set(kinds.map(([, value]) => textOf(value, 'kind'))).size > 1;
  if (kindsDiffer || pairsOf('metadata').length > 1 || pairsOf('items').length > 1) {
    throw flawOf(kinds[1]![0], 'this kind is a second object\'s: put a line "---" between them');
  }
}

/** kubectl takes whatever has `items` for a List. That would lose a custom resource whose items are not objects. */
function isList(kind: string, items: Node, metadata: Node | undefined): boolean {
  // The server's lists have no name, and a custom resource such as an AllowList has one.
  const isNamed = metadata?.kind === 'mapping' && ['name', 'generateName'].some((key) => fieldsOf(metadata).has(key));
  if (kind === 'List' || (kind.endsWith('List') && !isNamed)) return true;
  const first = items.kind === 'sequence' ? items.items[0] : undefined;
  return kind !== '' && first?.kind === 'mapping' && ['apiVersion', 'kind'].every((key) => fieldsOf(first).has(key));
}

/** Catches `name: 123` and `enabled: yes`, as kubectl does, while their lines are known. */
function checkMetadata(metadata: Node | undefined): void {
  const fields = optionalFieldsOf(metadata, 'metadata');
  for (const name of ['name', 'generateName', 'namespace']) textOf(fields.get(name), `metadata.${name}`);
  for (const name of ['labels', 'annotations']) {
    const label = `metadata.${name}`;
    for (const value of optionalFieldsOf(fields.get(name), label).values()) textOf(value, `each value of ${label}`);
  }
}

function optionalFieldsOf(node: Node | undefined, label: string): Map<string, Node> {
  if (!node || isNull(node)) return new Map();
  if (node.kind !== 'mapping') throw flawOf(node, `${label} must be a mapping`);
  return fieldsOf(node);
}

/** The string that `node` is; empty when it is missing or null. */
function textOf(node: Node | undefined, label: string): string {
  if (!node) return '';
  const value = valueOf(node) ?? '';
  if (typeof value !== 'string') throw flawOf(node, `${label} must be a string: put it in quotes`);
  return value;
}
