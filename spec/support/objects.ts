/** A watch event in short: `SYNC a b`, `ADDED c`. */
export function brief(event: any): string {
  return [event.type, ...(event.objects ?? [event.object]).map((object: any) => object.metadata.name)].join(' ');
}

export function isDeeplyFrozen(value: unknown): boolean {
  return (
    typeof value !== 'object' ||
    value === null ||
    (Object.isFrozen(value) && Object.values(value).every(isDeeplyFrozen))
  );
}

export const namesOf = (objects: readonly any[]): string[] => objects.map(({ metadata }) => metadata.name);

export const base64 = (text: string) => Buffer.from(text).toString('base64');
