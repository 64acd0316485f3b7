import { listen, messageOf, pause, runApp } from '@beachhead/core';
import { tmpdir } from 'node:os';
import { registryHandler, registryServer } from './api/handler.ts';
import { Library } from './bundles/library.ts';
import { BundleCopy } from './bundles/snapshot.ts';
import { registryFlags } from './flags.ts';
import { exchangeRecorder, holdingsRecorder } from './telemetry.ts';
import { startTrust } from './trust.ts';

runApp({
  name: 'chart-registry',
  description: 'Serves bundles of charts as a read-only OCI registry',
  flags: registryFlags,
  async start(context) {
    const { flags, log, metrics, signal } = context;
    if (!flags.registryAddr) throw new Error('charts must be served somewhere. Give --registry-addr a :port.');
    const trust = startTrust(context);
    const sources = flags.bundles.map(({ location, prefix = flags.pathPrefix }) => ({ location, prefix }));
    const storage = flags.storagePath ?? tmpdir();
    BundleCopy.sweep(storage);
    const library = new Library(sources, storage, log);
    const server = registryServer(registryHandler(library, exchangeRecorder(metrics, log)), trust?.certificate);
    log.info('Serving charts', { port: await listen(server, flags.registryAddr, '--registry-addr') });

    // The files are polled, since file watches do not work on network volumes.
    const record = holdingsRecorder(metrics);
    void (async () => {
      while (!signal.aborted) {
        await library.scan().catch((error: unknown) => log.error('Cannot scan bundles', { error: messageOf(error) }));
        record(library.holdings);
        await pause(flags.scanInterval, signal);
      }
    })();

    return {
      controllers: [],
      lead: trust?.lead,
      ready: () => library.ready && (!trust || trust.certificate.current !== undefined),
      servers: [server],
    };
  },
});
