import type { Kind } from '../../../model/kind.js';
import type { Document, ServerObject } from '../document.js';
import type { Cause } from '../refusal.js';
import type { DecodeOptions } from '../schema/decodeCustom.js';
import type { Schema } from '../schema/schema.js';
import type { FacetIndex, Indexer } from '../storage/facetIndex.js';
import type { NameRule } from './nameRules.js';

/** A kind in one API version, with all that the server knows of it. */
export interface Resource extends Kind {
  readonly group: string;
  /** Names the collection that holds its objects, which all versions of the kind share. */
  readonly collection: string;
  readonly custom: boolean;
  /** Its entry in the `versions` of a definition, where it has one. */
  readonly version?: Document;
  readonly hasStatus: boolean;
  readonly schema: Schema;
  readonly traits: Traits;
  /** A fresh copy of an object as it is stored: pruned and with defaults. It throws a `DecodeError`. */
  decode(object: Document, options?: DecodeOptions): ServerObject;
}

/** Where a kind differs from the plainest one. */
export interface Traits {
  /** Default: a DNS subdomain. */
  readonly nameRule?: NameRule;
  /** What raises `metadata.generation` when it changes. A kind without this has no generations. */
  readonly generationOf?: (object: ServerObject) => unknown;
  /** What field selectors can ask for besides the name and the namespace, each with its value when unset. */
  readonly selectable?: Readonly<Record<string, string>>;
  /** The metadata that a write to `/status` cannot change. A custom resource's cannot change any. */
  readonly keptByStatus?: readonly ('labels' | 'ownerReferences')[];
  /** A create may set the status. */
  readonly createsStatus?: true;
  /** A new object is stored without a default that every read shows, so its first write is always a change. */
  readonly defaultedLate?: true;
  /** An update must name a resource version. */
  readonly needsVersion?: true;
  /** An update creates a missing object. */
  readonly createsOnUpdate?: true;
  /** A finalizer needs no domain. */
  readonly bareFinalizers?: true;
  /** A delete is answered with the object, not with a Status. */
  readonly returnsDeleted?: true;
  /** A delete that names no propagation policy orphans the dependents. */
  readonly orphansByDefault?: true;
  /** An object is marked as being deleted before it goes, even without finalizers. */
  readonly graceful?: true;
  /** For a kind whose objects hold others: the object as its first delete leaves it. */
  readonly terminate?: (object: ServerObject, time: string) => ServerObject;
  /** Whether something other than `metadata.finalizers` keeps a deleted object. */
  readonly isHeld?: (object: ServerObject) => boolean;
  /** Sets what the server fills in. It may change `object`, which is fresh apart from its status. */
  readonly prepare?: (object: ServerObject, old: ServerObject | undefined, stored: Stored) => void;
  readonly validate?: (object: ServerObject, old: ServerObject | undefined) => Cause[];
  /**
   * What a whole object must not lack or get wrong. A fixture may leave out any field, so an object that is there from
   * the start is not asked, and an update answers only for the faults that it adds.
   */
  readonly contentFaults?: (object: ServerObject) => Cause[];
  /** Throws to refuse a valid object because of others that are stored. */
  readonly admit?: (object: ServerObject, old: ServerObject | undefined, stored: Stored) => void;
}

/** The objects that a server holds, by collection. */
export interface Stored {
  get(collection: string, address: { readonly name: string }): ServerObject | undefined;
  index(indexer: Indexer): FacetIndex;
}

/** {@link Traits.generationOf} for most kinds that have generations. */
export function generationOf({ spec }: ServerObject): unknown {
  return spec;
}
