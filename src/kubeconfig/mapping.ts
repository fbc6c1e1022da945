import { isAbsolute, resolve } from 'node:path';
import { KubeConfigError } from '../model/errors/errors.js';
import { getField, isRecord } from '../model/json.js';

/** Where a kubeconfig came from. */
export interface Origin {
  /** Starts each error message, as in `kubeconfig /home/ann/.kube/config`. */
  readonly label: string;
  /** The folder that relative paths start from. Default: the working directory. */
  readonly folder?: string;
}

/** A local file that a kubeconfig names. */
export interface FileRef {
  readonly path: string;
  /**
   * Names the file in errors. Errors never show `path`, since keys and tokens get pasted into path fields by mistake.
   */
  readonly label: string;
}

/**
 * One mapping of a kubeconfig, read field by field. As in kubectl, a field that is null or empty is absent. Errors
 * give a field's place and never its value.
 */
export class Mapping {
  #readings: Map<object, () => unknown> | undefined;

  constructor(
    private readonly fields: Readonly<Record<string, unknown>>,
    private readonly origin: Origin,
    private readonly place = '',
  ) {}

  /** The place of a field, as in `kubeconfig /etc/config: users[0].user.token`. */
  labelOf(name: string): string {
    return `${this.origin.label}: ${this.place}${name}`;
  }

  error(name: string, problem: string): KubeConfigError {
    return new KubeConfigError(`${this.labelOf(name)} ${problem}`);
  }

  names(): string[] {
    return Object.keys(this.fields);
  }

  value(name: string): unknown {
    const value = getField(this.fields, name);
    return value === null || value === '' ? undefined : value;
  }

  has(name: string): boolean {
    return this.value(name) !== undefined;
  }

  text(name: string): string | undefined {
    return this.has(name) ? this.asText(this.value(name), name) : undefined;
  }

  requiredText(name: string): string {
    const text = this.text(name);
    if (text === undefined) throw this.error(name, 'is missing');
    return text;
  }

  texts(name: string): string[] {
    return this.list(name).map((item, index) => this.asText(item ?? '', `${name}[${index}]`));
  }

  /** kubectl reads YAML 1.1, where `yes` and `on` are true. */
  flag(name: string): boolean {
    const value = this.value(name) ?? false;
    if (typeof value === 'boolean') return value;
    if (typeof value === 'string' && /^(y|yes|on|n|no|off)$/i.test(value)) return /^(y|yes|on)$/i.test(value);
    throw this.error(name, 'must be true or false');
  }

  file(name: string): FileRef | undefined {
    const path = this.text(name);
    if (path === undefined) return undefined;
    const from = isAbsolute(path) ? '' : ` (relative to ${this.resolve('.')})`;
    return { path: this.resolve(path), label: `${this.labelOf(name)}${from}` };
  }

  resolve(path: string): string {
    return resolve(this.origin.folder ?? '.', path);
  }

  /** The mapping under `name`; an empty one when it is absent. */
  mapping(name: string): Mapping {
    return this.asMapping(this.value(name) ?? {}, name);
  }

  mappings(name: string): Mapping[] {
    return this.list(name).map((item, index) => this.asMapping(item ?? {}, `${name}[${index}]`));
  }

  /** What `read` gives or throws for this mapping. It runs only once, since many contexts may share one entry. */
  once<T>(read: (mapping: Mapping) => T): T {
    this.#readings ??= new Map();
    if (!this.#readings.has(read)) {
      try {
        const value = read(this);
        this.#readings.set(read, () => value);
      } catch (error) {
        this.#readings.set(read, () => {
          throw error;
        });
      }
    }
    return this.#readings.get(read)!() as T;
  }

  /** Refuses two fields that exclude each other. */
  atMostOne(first: string, second: string): void {
    if (this.has(first) && this.has(second)) throw this.error(first, `and ${second} are both set; keep one`);
  }

  private list(name: string): unknown[] {
    const value = this.value(name) ?? [];
    if (!Array.isArray(value)) throw this.error(name, 'must be a list');
    return value;
  }

  private asText(value: unknown, name: string): string {
    if (typeof value === 'string') return value;
    throw this.error(name, typeof value === 'object' ? 'must be text' : 'must be text: put it in quotes');
  }

  private asMapping(value: unknown, name: string): Mapping {
    if (!isRecord(value)) throw this.error(name, 'must be a mapping');
    return new Mapping(value, this.origin, `${this.place}${name}.`);
  }
}
