import type { CelFunc, CelInput, CelType, CelValue } from '@bufbuild/cel';
import type { Cel } from '../peer.js';

/**
 * One of Kubernetes' own CEL types, such as a quantity. The evaluator takes no new types, so a value is a map with one
 * key that no rule can write as a field. Two are equal when their contents are.
 */
export class Opaque<T extends CelValue> {
  private readonly key: string;

  constructor(
    private readonly cel: Cel,
    name: string,
  ) {
    this.key = `@${name}`;
  }

  wrap(content: T): CelValue {
    return this.cel.celMap(new Map([[this.key, content]]));
  }

  /** `undefined` for a value of another type. */
  unwrap(value: CelValue | undefined): T | undefined {
    return this.cel.isCelMap(value) ? (value.get(this.key) as T | undefined) : undefined;
  }

  /** A method of this type. It leaves a call on any other target to the other overloads of its name. */
  method(name: string, args: readonly CelType[], run: (content: T, ...args: never[]) => CelInput): CelFunc {
    const { DYN } = this.cel.CelScalar;
    const unwrap = this.unwrap.bind(this);
    const method = this.cel.celMethod(name, DYN, args, DYN, function (...given) {
      return run(unwrap(this)!, ...(given as never[]));
    });
    const call: CelFunc['call'] = (id, target, given) =>
      unwrap(target) === undefined ? undefined : method.call(id, target, given);
    return Object.create(method, { id: { value: `${this.key}.${method.id}` }, call: { value: call } }) as CelFunc;
  }
}
