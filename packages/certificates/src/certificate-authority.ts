import 'reflect-metadata';
import * as x509 from '@peculiar/x509';
import { createPrivateKey, KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';

/** A certificate and its private key, as PEM, under the names that `node:tls` uses. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Validity {
  notBefore: Date;
  notAfter: Date;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

/** Signs certificates. By default the CA and its certificates are valid for a year. */
export class CertificateAuthority implements KeyPair {
  readonly cert: string;
  readonly key: string;
  readonly #certificate: x509.X509Certificate;
  readonly #signingKey: webcrypto.CryptoKey;

  private constructor(certificate: x509.X509Certificate, signingKey: webcrypto.CryptoKey) {
    this.cert = `${certificate.toString('pem')}\n`;
    this.key = pemOf(signingKey);
    this.#certificate = certificate;
    this.#signingKey = signingKey;
  }

  static async create(name = 'Beachhead test CA', validity: Validity = oneYear()): Promise<CertificateAuthority> {
    const keys = await generateKeys();
    const certificate = await x509.X509CertificateGenerator.createSelfSigned({
      ...validity,
      name: [{ CN: [name] }],
      keys,
      signingAlgorithm: ALGORITHM,
      extensions: await authorityExtensionsFor(keys),
    });
    return new CertificateAuthority(certificate, keys.privateKey);
  }

  /** An authority that `create` made earlier. */
  static async load({ cert, key }: KeyPair): Promise<CertificateAuthority> {
    const der = createPrivateKey(key).export({ type: 'pkcs8', format: 'der' });
    const signingKey = await webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, true, ['sign']);
    return new CertificateAuthority(new x509.X509Certificate(cert), signingKey);
  }

  /** An intermediate CA, as a company's own PKI gives to each cluster. */
  async issueAuthority(name: string): Promise<CertificateAuthority> {
    const keys = await generateKeys();
    const certificate = await this.#sign(keys, [{ CN: [name] }], await authorityExtensionsFor(keys), oneYear());
    return new CertificateAuthority(certificate, keys.privateKey);
  }

  issueServer(hosts: string[] = ['127.0.0.1', 'localhost'], validity: Validity = oneYear()): Promise<KeyPair> {
    return this.#issue(
      [{ CN: ['server'] }],
      [
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
      ],
      validity,
    );
  }

  /** Kubernetes reads the user from the common name, and the groups from the organisations. */
  issueClient(user: string, groups: string[] = []): Promise<KeyPair> {
    return this.#issue(
      [...groups.map((group) => ({ O: [group] })), { CN: [user] }],
      [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])],
      oneYear(),
    );
  }

  async #issue(subject: x509.JsonName, extensions: x509.Extension[], validity: Validity): Promise<KeyPair> {
    const keys = await generateKeys();
    const usage = new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true);
    const certificate = await this.#sign(keys, subject, [usage, ...extensions], validity);
    return { cert: `${certificate.toString('pem')}\n`, key: pemOf(keys.privateKey) };
  }

  async #sign(
    { publicKey }: webcrypto.CryptoKeyPair,
    subject: x509.JsonName,
    extensions: x509.Extension[],
    validity: Validity,
  ): Promise<x509.X509Certificate> {
    return x509.X509CertificateGenerator.create({
      ...validity,
      subject,
      issuer: this.#certificate.subjectName,
      publicKey,
      signingKey: this.#signingKey,
      signingAlgorithm: ALGORITHM,
      extensions: [await x509.AuthorityKeyIdentifierExtension.create(this.#certificate.publicKey), ...extensions],
    });
  }
}

async function authorityExtensionsFor({ publicKey }: webcrypto.CryptoKeyPair): Promise<x509.Extension[]> {
  return [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
  ];
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function pemOf(key: webcrypto.CryptoKey): string {
  return KeyObject.from(key).export({ type: 'sec1', format: 'pem' }).toString();
}

function oneYear(): Validity {
  return { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 365 * DAY_MS) };
}
