import { X509Certificate } from 'node:crypto';
import { CertificateAuthority, type KeyPair } from '../certificate-authority.ts';
import {
  certificatesIn,
  expiryOf,
  hostNames,
  hostNamesOf,
  isKeyOf,
  issueOf,
  pemBlocks,
  renewalOf,
  validityFrom,
} from './certificate-fields.ts';

export interface IssuePolicy {
  /** The start of the CA's common name. */
  name: string;
  hosts: readonly string[];
  /** In milliseconds. */
  lifetime: number;
  caLifetime: number;
}

export interface Renewal {
  /** `tls.crt`, `tls.key`, `ca.crt` and `ca.key`. */
  data: Record<string, string>;
  /** When something next has to change. */
  due: number;
}

interface Held extends KeyPair {
  certificate: X509Certificate;
}

/**
 * What a Secret that holds `data` should hold at `now`. What is valid and not due for renewal is kept byte for byte.
 *
 * A CA gets a successor two thirds through its life. Both are in `ca.crt` until the old one expires, and the new one
 * signs only from halfway through that overlap, so clients have time to learn of it.
 *
 * With `shared`, other hosts in the certificate are taken to be another replica's, and stay until it is renewed.
 * Otherwise two replicas with different hosts would replace each other's certificate without end.
 */
export async function renew(
  data: Record<string, string>,
  policy: IssuePolicy,
  { now, shared }: { now: number; shared: boolean },
): Promise<Renewal> {
  const authorities = authoritiesIn(data).filter(({ certificate }) => expiryOf(certificate) > now);
  let newest = authorities.at(-1);
  const previous = newest;
  if (!newest || renewalOf(newest.certificate) <= now) {
    const name = `${policy.name.slice(0, 40)} ${new Date(now).toISOString().slice(0, 19)}`;
    newest = held(await CertificateAuthority.create(name, validityFrom(now, policy.caLifetime)));
    authorities.push(newest);
  }
  const elder = newest === previous ? authorities.at(-2) : previous;
  const handover = elder ? (issueOf(newest.certificate) + expiryOf(elder.certificate)) / 2 : 0;
  const signer = elder && now < handover ? elder : newest;

  const leaf = await leafFor(data, signer, policy, now, shared);
  const moments = [
    renewalOf(leaf.certificate),
    renewalOf(newest.certificate),
    handover,
    ...authorities.map(({ certificate }) => expiryOf(certificate)),
  ];
  return {
    data: {
      'tls.crt': leaf.cert,
      'tls.key': leaf.key,
      'ca.crt': authorities.map(({ cert }) => cert).join(''),
      'ca.key': authorities.map(({ key }) => key).join(''),
    },
    due: Math.min(...moments.filter((moment) => moment > now)),
  };
}

async function leafFor(
  data: Record<string, string>,
  signer: Held,
  policy: IssuePolicy,
  now: number,
  shared: boolean,
): Promise<Held> {
  const { 'tls.crt': cert = '', 'tls.key': key = '' } = data;
  const [certificate] = certificatesIn(cert);
  let hosts = hostNames(policy.hosts);
  if (certificate?.verify(signer.certificate.publicKey) && isKeyOf(certificate, key) && now < renewalOf(certificate)) {
    const named = hostNamesOf(certificate);
    if (shared) hosts = hostNames([...hosts, ...named]);
    if (hosts.join() === named.join()) return { cert, key, certificate };
  }
  const lifetime = Math.min(policy.lifetime, expiryOf(signer.certificate) - now);
  const authority = await CertificateAuthority.load(signer);
  return held(await authority.issueServer(hosts, validityFrom(now, lifetime)));
}

/** Oldest first. A certificate whose key is lost can sign nothing, and is left out. */
function authoritiesIn(data: Record<string, string>): Held[] {
  const keys = pemBlocks(data['ca.key']);
  return certificatesIn(data['ca.crt']).flatMap((certificate) => {
    const key = keys.find((each) => isKeyOf(certificate, each));
    return key ? [{ cert: certificate.toString(), key, certificate }] : [];
  });
}

function held({ cert, key }: KeyPair): Held {
  const certificate = new X509Certificate(cert);
  return { cert: certificate.toString(), key, certificate };
}
