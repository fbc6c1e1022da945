import * as z from 'zod';
import type { IntOrString, Quantity } from '../kinds/parts.js';

const QUANTITY = /^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$/;

/**
 * An amount such as `'500m'`, `'1Gi'` or `2`. A custom resource keeps it as it was written, so compare two with
 * `compareQuantities`. A fraction must be a string there: `'0.5'`, and not `0.5`.
 */
export const quantity: z.ZodType<Quantity, Quantity> = z.union([z.int(), z.string().max(64).regex(QUANTITY)]);

/** A whole number of 32 bits, or a string: a port's number or name, a count or a percentage. */
export const intOrString: z.ZodType<IntOrString, IntOrString> = z.union([z.int32(), z.string()]);
