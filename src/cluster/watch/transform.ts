import type { KubeObject } from '../../model/object.js';
import { markedPartial, standInFor } from '../../model/partialObjects.js';
import { freshCopy } from '../objects/structuralSharing.js';

export type Transform = (object: KubeObject) => unknown;

/** What `transform` makes of `object`, as a fresh copy that still says which object and version it stands for. */
export function transformed(object: KubeObject, transform: Transform): KubeObject | undefined {
  const result = transform(object);
  if (result === undefined) return undefined;
  const [standIn, intact] = standInFor(object, result, 'transform');
  return markedPartial(freshCopy(standIn), intact);
}
