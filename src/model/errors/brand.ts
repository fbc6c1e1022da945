/**
 * Makes `instanceof` recognise a class across copies of rxkube, as when one process loads both the ES module and the
 * CommonJS build. `name` must never change. Subclasses keep the ordinary check.
 */
export function brandClass(type: abstract new (...args: never[]) => object, name: string): void {
  const brand = Symbol.for(`rxkube.${name}`);
  Object.defineProperty(type.prototype, brand, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      if (this !== type) return Function.prototype[Symbol.hasInstance].call(this, value);
      return typeof value === 'object' && value !== null && brand in value;
    },
  });
}
