import { isLower } from './versions.js';

interface Place<T> {
  readonly version: string;
  /** Absent once it is withdrawn. */
  value: T | undefined;
}

/** Values in the order of their resource versions. */
export class VersionQueue<T> {
  private places: Place<T>[] = [];
  /** The places before this one have been taken. */
  private start = 0;
  private size = 0;

  /** Adds `value`, and returns the function that withdraws it. */
  add(version: string, value: T): () => void {
    const place: Place<T> = { version, value };
    this.places.splice(this.indexAfter(version), 0, place);
    this.size++;
    return () => {
      this.vacate(place);
      this.compact();
    };
  }

  /** Removes and returns the values whose version is not above `version`. */
  takeUpTo(version: string | undefined): T[] {
    const taken: T[] = [];
    for (let place; (place = this.places[this.start]) && !isLower(version, place.version); this.start++) {
      if (place.value !== undefined) taken.push(place.value);
      this.vacate(place);
    }
    this.compact();
    return taken;
  }

  private indexAfter(version: string): number {
    let [low, high] = [this.start, this.places.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (isLower(version, this.places[middle]!.version)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  private vacate(place: Place<T>): void {
    if (place.value !== undefined) this.size--;
    place.value = undefined;
  }

  private compact(): void {
    if (this.places.length <= 2 * this.size) return;
    this.places = this.places.filter(({ value }) => value !== undefined);
    this.start = 0;
  }
}
