import { openArtifactRepository, referrersTagOf, signatureArtifactsOf } from '@beachhead/charts';
import { locateProgram } from '@beachhead/local-fleet';
import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TestRegistry } from '../registry.ts';
import { withoutInternet } from '../servers/no-internet.ts';
import { inScratch } from './scratch.ts';

/** cosign 2 stores a signature under a tag, and cosign 3 as a referrer. */
export type CosignVersion = 2 | 3;

export interface CosignKey {
  /** What `cosign.pub` holds. */
  publicKey: string;
  privateKey: string;
}

/** A key pair of cosign's making, or its import of a PEM private key. */
export function cosignKey(imported?: string): Promise<CosignKey> {
  return inScratch(async (home) => {
    if (imported) await writeFile(join(home, 'imported.pem'), imported);
    const command = imported ? ['import-key-pair', '--key=imported.pem'] : ['generate-key-pair'];
    await runCosign(2, [...command, '--output-key-prefix=cosign'], home);
    const read = (name: string): Promise<string> => readFile(join(home, name), 'utf8');
    return { publicKey: await read('cosign.pub'), privateKey: await read('cosign.key') };
  });
}

/** Signs `HOST/REPOSITORY:TAG` or `HOST/REPOSITORY@DIGEST`, in a plain-HTTP registry, with the real cosign. */
export function cosignSign(version: CosignVersion, reference: string, key: CosignKey): Promise<void> {
  return inScratch(async (home) => {
    await writeFile(join(home, 'cosign.key'), key.privateKey);
    const offline = ['--tlog-upload=false', ...(version === 3 ? ['--use-signing-config=false'] : [])];
    const target = reference.replace(/^oci:\/\//, '');
    await runCosign(version, ['sign', '--yes', '--key=cosign.key', '--allow-http-registry', ...offline, target], home);
  });
}

/** Rejects unless cosign 3, given empty roots, finds a signature by this key. cosign 2 would ask for the public roots. */
export function cosignVerify(reference: string, key: CosignKey): Promise<void> {
  return inScratch(async (home) => {
    await writeFile(join(home, 'cosign.pub'), key.publicKey);
    const mediaType = 'application/vnd.dev.sigstore.trustedroot+json;version=0.1';
    await writeFile(join(home, 'root.json'), JSON.stringify({ mediaType }));
    const offline = ['--insecure-ignore-tlog', '--trusted-root=root.json'];
    const target = reference.replace(/^oci:\/\//, '');
    await runCosign(3, ['verify', '--key=cosign.pub', '--allow-http-registry', ...offline, target], home);
  });
}

/** Stores the signatures of one tag or digest where those of another belong. */
export async function copySignatures(registry: TestRegistry, path: string, from: string, to: string): Promise<void> {
  const { signal } = new AbortController();
  const repository = openArtifactRepository({ url: registry.url(path), plainHttp: true });
  const [signed = '', other = ''] = await Promise.all([from, to].map((one) => repository.resolve(one, signal)));
  for await (const { tag, manifest, blobs } of signatureArtifactsOf(repository, signed, signal)) {
    const layers = manifest.layers.map((layer) => ({ ...layer, bytes: blobs.get(layer.digest) as Buffer }));
    const copy = await registry.pushArtifact(path, tag && `${referrersTagOf(other)}.sig`, layers);
    if (!tag) await registry.pushIndex(path, referrersTagOf(other), [copy]);
  }
}

/** Whatever cosign asks of a host other than loopback goes to a proxy that refuses it, and fails the test. */
async function runCosign(version: CosignVersion, args: string[], home: string): Promise<void> {
  const program = await locateProgram(`cosign${version}`);
  await withoutInternet((proxies) =>
    promisify(execFile)(program, args, {
      cwd: home,
      env: { HOME: home, COSIGN_PASSWORD: '', ...proxies },
      timeout: 60_000,
    }),
  );
}
