// These names are stored in users' clusters. They never change.

/** The field manager of the Secret, and of the configurations that rxkube creates. */
export const SERVER_MANAGER = 'rxkube-webhooks';
/** The field manager of a `caBundle` that is injected. */
export const INJECTOR_MANAGER = 'rxkube-ca';
/** On a configuration that rxkube created: a digest of its entries, without their bundles. */
export const WEBHOOKS_HASH_ANNOTATION = 'rxkube/webhooks-hash';
/** On such a configuration: a replica that wants other entries will write them, unless this is removed in time. */
export const CLAIM_ANNOTATION = 'rxkube/webhooks-claim';
