import { fieldsOf, nameOf, referenceOf, type Definitions } from './definitions.js';

const innermostOf = (field): string | undefined => {
  const inner = field.items ?? field.additionalProperties;
  return inner ? innermostOf(inner) : referenceOf(field);
};

/** The source of the table that tells the compiler where the built-in kinds have quantities. */
export function quantityFieldsSource({ types }: Definitions): string {
  const holders = new Set(Object.keys(types).filter((id) => nameOf(id) === 'Quantity'));
  const leadingFieldsOf = (id: string) => fieldsOf(types[id]).filter(([, field]) => holders.has(innermostOf(field)!));
  const candidates = Object.keys(types).filter((id) => !/List$/.test(id));
  for (let known = 0; known < holders.size;) {
    known = holders.size;
    for (const id of candidates) if (leadingFieldsOf(id).length > 0) holders.add(id);
  }

  const isKind = (id: string) => 'x-kubernetes-group-version-kind' in types[id];
  const keyOf = (id: string) => (isKind(id) ? nameOf(id) : `.${nameOf(id)}`);
  const rows = [...holders].slice(1).map((id) => {
    const fields = leadingFieldsOf(id).map(([name, field]) => `${name}: '${keyOf(innermostOf(field)!)}'`);
    return `'${keyOf(id)}': { ${fields.join('; ')} };`;
  });
  return `/**
 * For each built-in type that holds a quantity: the fields that lead to one, and their types. A list or a map has the
 * type of its items. The name of a type that is not a kind starts with a dot, so that no custom kind has it.
 */
export interface QuantityFields {\n${rows.sort().join('\n')}\n}`;
}
