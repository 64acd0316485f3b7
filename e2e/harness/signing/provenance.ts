import { locateProgram } from '@beachhead/local-fleet';
import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { digestOf, packChart, type PackedChart, type TestChart } from '../chart-archive.ts';
import { inScratch } from './scratch.ts';

const run = promisify(execFile);
const SIGNER = 'Chart signer';

export interface GpgKey {
  /** What `gpg --export` gives. */
  keyring: Buffer;
  /** The same, with `--armor`. */
  armoured: Buffer;
  secretKeyring: Buffer;
}

export interface SignedChart extends PackedChart {
  /** The `.prov` file. */
  provenance: Buffer;
}

/** A key pair of the real gpg's making. */
export function gpgKey(): Promise<GpgKey> {
  return inScratch(async (home) => {
    const gpg = async (...args: string[]): Promise<Buffer> =>
      (await run('gpg', [`--homedir=${home}`, '--batch', ...args], { encoding: 'buffer' })).stdout;
    try {
      await gpg('--passphrase=', '--quick-generate-key', SIGNER, 'ed25519', 'sign', 'never');
      const [keyring, armoured] = [await gpg('--export'), await gpg('--armor', '--export')];
      return { keyring, armoured, secretKeyring: await gpg('--export-secret-keys') };
    } finally {
      await run('gpgconf', [`--homedir=${home}`, '--kill', 'gpg-agent']);
    }
  });
}

/** A generated chart, as the real `helm package --sign` packs and signs it. */
export function signedChart(chart: TestChart, key: GpgKey): Promise<SignedChart> {
  return inScratch(async (home) => {
    const { metadata, archive: unsigned } = await packChart(chart);
    await writeFile(join(home, 'unsigned.tgz'), unsigned);
    await writeFile(join(home, 'secring.gpg'), key.secretKeyring);
    await run('tar', ['-xzf', 'unsigned.tgz'], { cwd: home });
    const args = ['package', metadata.name, '--sign', `--key=${SIGNER}`, '--keyring=secring.gpg'];
    await run(await locateProgram('helm'), args, { cwd: home, env: { HOME: home } });
    const file = join(home, `${metadata.name}-${metadata.version}.tgz`);
    const archive = await readFile(file);
    return { metadata, archive, digest: digestOf(archive), provenance: await readFile(`${file}.prov`) };
  });
}
