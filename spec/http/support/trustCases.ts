import { authority, signingAs, type KeyPair } from './certificates.js';

const HOSTS = ['127.0.0.1'];
const root = authority('root');
const middle = root.intermediate('middle');
const leaf = middle.issue('server', HOSTS);
const chained = { ...leaf, cert: leaf.cert + middle.cert + root.cert };
const DAMAGED = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

type Case = [name: string, isTrusted: boolean, authority: string, server: KeyPair];

const below = (name: string, traits: object): Case => {
  const unfit = root.intermediate('unfit', traits);
  return [name, false, unfit.cert, unfit.issue('server', HOSTS)];
};
const pinned = (name: string, pair: KeyPair): Case => [name, false, pair.cert, pair];

/** Whether kubectl trusts a server's certificate, given a kubeconfig's authority. */
export const TRUST_CASES: Case[] = [
  ['a root', true, root.cert, chained],
  ['an intermediate', true, middle.cert, leaf],
  ['an intermediate, when the server sends its whole chain', true, middle.cert, chained],
  ["the server's own certificate", true, leaf.cert, leaf],
  ["the server's own certificate, when it sends its whole chain", true, leaf.cert, chained],
  [
    'a bundle with a damaged certificate, a key and comments',
    true,
    `${DAMAGED}${leaf.key}# middle\n${middle.cert}`,
    leaf,
  ],
  ['a certificate on one line', true, middle.cert.replace(/(?<=[^-])\n(?=[^-])/g, ''), leaf],
  ['a root, without the intermediate', false, root.cert, leaf],
  ['a sibling of the intermediate', false, root.intermediate('sibling').cert, chained],
  ['another intermediate of the same name', false, root.intermediate('middle').cert, chained],
  ["another server's certificate", false, middle.issue('server', HOSTS).cert, chained],
  [
    'a certificate that is no authority, for one that it signed',
    false,
    leaf.cert,
    signingAs('server', leaf).issue('forged', HOSTS),
  ],
  below('an expired intermediate', { expired: true }),
  below('an intermediate for clients alone', { forClients: true }),
  pinned("the server's own certificate, expired", middle.issue('server', HOSTS, { expired: true })),
  pinned("the server's own certificate, for clients alone", middle.issue('server', HOSTS, { forClients: true })),
  pinned("the server's own certificate, for another host", middle.issue('server', ['other.test'])),
];
