/** `innermost`, wrapped `depth` times. */
export function nested(depth: number, wrap: (inner: unknown) => unknown, innermost: unknown = 1): any {
  let value = innermost;
  for (let level = 0; level < depth; level++) value = wrap(value);
  return value;
}
