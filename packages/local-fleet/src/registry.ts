import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { runHelm } from './helm.ts';
import { answersOk, freePort, type Daemon } from './processes/daemon.ts';
import type { Workspace } from './processes/workspace.ts';
import { locateProgram } from './programs/locate.ts';

/** A plain-HTTP OCI registry that keeps everything in memory. */
export interface LocalRegistry {
  /** `127.0.0.1:PORT` */
  host: string;
  daemon: Daemon;
  /** Packs a chart folder and pushes it to `oci://HOST/PATH/NAME`, under another version if one is given. */
  pushChart(folder: string, path: string, version?: string): Promise<void>;
}

export async function startRegistry(workspace: Workspace): Promise<LocalRegistry> {
  const directory = workspace.directory('registry');
  const host = `127.0.0.1:${await freePort()}`;
  const daemon = workspace.daemon({
    name: 'registry',
    program: await locateProgram('crane'),
    args: ['registry', 'serve', '--address', host],
    logFile: join(directory, 'log'),
    isReady: () => answersOk(`http://${host}/v2/`),
  });
  await daemon.start();
  return {
    host,
    daemon,
    async pushChart(folder, path, version) {
      const packed = workspace.directory('chart');
      await runHelm(directory, [
        'package',
        '--destination',
        packed,
        ...(version ? ['--version', version] : []),
        '--',
        folder,
      ]);
      for (const archive of await readdir(packed)) {
        await runHelm(directory, ['push', '--plain-http', join(packed, archive), `oci://${host}/${path}`]);
      }
    },
  };
}
