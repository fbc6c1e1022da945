import type { Schema } from '../schema/schema.js';
import { assemble, partsOf, takeApart, type NamedPart } from './parts.js';

/** `live` with `applied` laid over it, as server-side apply merges them. Neither is changed. */
export function merge(live: unknown, applied: unknown, schema: Schema): unknown {
  const kept = partsOf(live, schema);
  if (!kept?.size) return applied;
  if (applied === null) return live;
  const given = partsOf(applied, schema);
  if (!given) return applied;

  const waiting = [...given].map(([step, part]): NamedPart => {
    const old = kept.get(step);
    return [step, old ? { ...part, value: merge(old.value, part.value, old.schema) } : part];
  });
  // The applied parts keep their order. Each of the others stays behind the shared one that it followed.
  const merged: NamedPart[] = [];
  for (const entry of takeApart(live, schema)!) {
    const nextShared = waiting.findIndex(([step]) => kept.has(step));
    if (!given.has(entry[0])) merged.push(entry);
    else if (waiting[nextShared]?.[0] === entry[0])
      waiting.splice(0, nextShared + 1).forEach((part) => merged.push(part));
  }
  return assemble([...merged, ...waiting], live);
}
