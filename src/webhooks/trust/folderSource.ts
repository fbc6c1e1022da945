import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { defer, distinctUntilChanged, repeat, type SchedulerLike } from 'rxjs';
import { decodeText, readIfPresent } from '../../kubeconfig/localFile.js';
import { privateKeyIn, USABLE_KEYS } from '../../kubeconfig/privateKey.js';
import { messageOf } from '../../model/errors/errors.js';
import { deepEqual } from '../../model/json.js';
import { after } from '../../rx/scheduling.js';
import {
  chainOf,
  covers,
  hasKey,
  isInDate,
  pemOf,
  readCertificates,
  type Certificate,
  type Leaf,
} from './certificates.js';
import type { Source } from './source.js';

/** The files are polled. Kubernetes swaps the symlink `..data` above them, which a watch of the files does not notice. */
const POLL_INTERVAL = 1000;

/** Someone else's certificates, in the files of `folder`. The API server checks that they are good for `host`. */
export function folderSource(folder: string, host: string, scheduler: SchedulerLike): Source {
  return {
    failure: `Cannot use the webhook certificate in ${folder}`,
    changes$: defer(() => readTexts(folder).catch(messageOf)).pipe(
      repeat({ delay: () => after(POLL_INTERVAL, scheduler) }),
      distinctUntilChanged(deepEqual),
    ),
    async read(pass) {
      const texts = await readTexts(folder);
      pass.request.signal?.throwIfAborted();
      const leaf = leafIn(texts, pass.now());
      if (!covers(leaf.certificate, host)) throw new Error(`tls.crt is not for ${host}, which the API server checks`);
      return { leaf, authorities: leaf.authorities };
    },
  };
}

type Texts = readonly (string | undefined)[];

function readTexts(folder: string): Promise<Texts> {
  return Promise.all(
    ['tls.crt', 'tls.key', 'ca.crt'].map(async (name) => {
      const bytes = await readIfPresent({ path: join(folder, name), label: name });
      return bytes && decodeText(bytes);
    }),
  );
}

/** No error quotes a file: the key may be in any of them. */
function leafIn([certText, keyText, caText = '']: Texts, now: number): Leaf {
  if (certText === undefined && keyText === undefined) throw new Error('tls.crt and tls.key are missing');
  if (certText === undefined) throw new Error('tls.crt is missing');
  if (keyText === undefined) throw new Error('tls.key is missing');
  const [certificate, ...intermediates] = allCertificatesIn('tls.crt', certText) as [Certificate, ...Certificate[]];
  const key = privateKeyIn(keyText);
  if (!key) throw new Error(`tls.key holds no PEM key that can be read; it must be ${USABLE_KEYS}`);
  if (!hasKey(certificate, key)) throw new Error('tls.key is not the key of the first certificate in tls.crt');
  if (!isInDate(certificate, now)) {
    const [from, to] = [certificate.notBefore, certificate.notAfter].map((time) => new Date(time).toISOString());
    throw new Error(`tls.crt is valid only from ${from} to ${to}`);
  }
  // cert-manager writes an empty ca.crt when its issuer names no CA.
  const leaf = {
    certificate,
    intermediates,
    key,
    authorities: caText.trim() ? allCertificatesIn('ca.crt', caText) : [],
  };
  // OpenSSL has more reasons to refuse a pair, such as a short key. The server must not be the first to find out.
  createSecureContext({ key, cert: pemOf(chainOf(leaf)) });
  return leaf;
}

function allCertificatesIn(name: string, text: string): Certificate[] {
  const certificates = readCertificates(text);
  if (certificates.length === 0) throw new Error(`${name} holds no PEM certificate that can be read`);
  // A chain that is half written has a good first certificate.
  if (certificates.length < text.split(/-----BEGIN (?!.*(?:KEY|PARAMETERS)-)/).length - 1) {
    throw new Error(`${name} holds a certificate that is cut short or damaged`);
  }
  return certificates;
}
