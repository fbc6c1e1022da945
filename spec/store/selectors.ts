import fc from 'fast-check';

const aKey = fc.constantFrom('app', 'tier', 'constructor');
const aValue = fc.constantFrom('1', '2', '3', '');
const someValues = fc.uniqueArray(aValue, { minLength: 1 }).map((values) => values.join(','));

/** Few labels with few values, so that selectors often match. */
export const someLabels = fc.option(fc.dictionary(aKey, aValue, { noNullPrototype: true }), { nil: undefined });

/** A selector in kubectl's syntax, with every operator. It may be empty, or name one label twice. */
export const aSelector = fc
  .array(
    fc.oneof(
      fc.tuple(aKey, fc.constantFrom('=', '!='), aValue),
      fc.tuple(aKey, fc.constantFrom(' in (', ' notin ('), someValues, fc.constant(')')),
      fc.tuple(fc.constantFrom('', '!'), aKey),
      fc.tuple(aKey, fc.constantFrom('>1', '<3')),
    ),
    { maxLength: 4 },
  )
  .map((terms) => terms.map((parts) => parts.join('')).join(','));

/** `labels`, which call `onRead` whenever one of them is looked at. */
export function watched(labels: object, onRead: () => void): any {
  return new Proxy(labels, {
    getOwnPropertyDescriptor: (...at) => (onRead(), Reflect.getOwnPropertyDescriptor(...at)),
  });
}
