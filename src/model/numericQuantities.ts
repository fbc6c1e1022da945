import type { KubeObject } from './object.js';
import type { Quantity } from './quantity.js';
import type { QuantityFields } from './quantityFields.generated.js';

/** The type that {@link QuantityFields} gives to a field of the type `Name`, or `undefined`. */
type FieldType<Name, Field> = Name extends keyof QuantityFields
  ? Field extends keyof QuantityFields[Name]
    ? QuantityFields[Name][Field]
    : undefined
  : undefined;

/** `Value`, a built-in type that {@link QuantityFields} calls `Name`, with a number allowed for each quantity. */
export type WithNumericQuantities<Value, Name> = Name extends undefined
  ? Value
  : Value extends string
    ? Name extends '.Quantity'
      ? Quantity
      : Value
    : Value extends readonly (infer Item)[]
      ? readonly WithNumericQuantities<Item, Name>[]
      : {
          [Field in keyof Value]: WithNumericQuantities<
            Value[Field],
            string extends Field ? Name : FieldType<Name, Field>
          >;
        };

/**
 * What a function that writes a `T` takes: `Body`, in which each quantity of a built-in kind may also be a number.
 * `Body` is the whole object or a patch of it; with `Field`, it is that field alone.
 */
// A look-up and not a conditional type, so that in code that is generic in `T` it is no more than `Body`.
export type Writable<T extends KubeObject, Body, Field = undefined> =
  | Body
  | ({
      [Name in keyof QuantityFields]: WithNumericQuantities<Body, Field extends string ? FieldType<Name, Field> : Name>;
    } & Record<string, never>)[T['kind']];
