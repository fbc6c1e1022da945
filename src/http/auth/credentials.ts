/** The PEM texts that a connection is made with. */
export interface TlsMaterial {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** What one request is sent with. */
export interface Credentials extends TlsMaterial {
  readonly authorization?: string;
  /** From a custom authenticator. */
  readonly headers?: Readonly<Record<string, string>>;
}
