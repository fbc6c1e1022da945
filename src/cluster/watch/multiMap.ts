/** Any number of values for each key. A key with no values holds no memory. */
export class MultiMap<T> {
  private readonly sets = new Map<string, Set<T>>();

  /** A copy of the values of `key`, oldest first. */
  get(key: string): T[] {
    return [...(this.sets.get(key) ?? [])];
  }

  /** Adds `value`, and returns the function that removes it. */
  add(key: string, value: T): () => void {
    const values = this.sets.get(key) ?? new Set();
    this.sets.set(key, values.add(value));
    return () => {
      if (values.delete(value) && values.size === 0) this.sets.delete(key);
    };
  }
}
