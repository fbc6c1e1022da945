import type { KubeObject } from '../../model/object.js';
import type { AdmissionContext, Operation } from './options.js';

/** The `request` of an AdmissionReview, as far as a hook is told of it. */
export interface AdmissionRequest {
  readonly uid: string;
  readonly operation: Operation;
  readonly name?: string;
  readonly namespace?: string;
  readonly subResource?: string;
  readonly userInfo?: AdmissionContext<never>['user'];
  readonly object?: KubeObject | null;
  readonly oldObject?: KubeObject | null;
  readonly options?: Readonly<Record<string, unknown>> | null;
  readonly dryRun?: boolean;
}

/** The `response` of an AdmissionReview. */
export interface AdmissionResponse {
  readonly uid: string;
  readonly allowed: boolean;
  /** Why it is not allowed. The client gets this, with the webhook's name before the message. */
  readonly status?: {
    readonly code: number;
    readonly reason: string;
    readonly message: string;
    readonly details?: {
      readonly group: string;
      readonly kind: string;
      readonly name?: string;
      readonly causes: readonly { readonly reason: string; readonly field?: string; readonly message: string }[];
    };
  };
  readonly patchType?: 'JSONPatch';
  /** The base64 of a JSON patch. */
  readonly patch?: string;
  readonly warnings?: readonly string[];
}
