import { fetchArchive } from '@beachhead/charts';
import { findCondition, OCIRepository } from '@beachhead/core';
import { expect } from '@jest/globals';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import type { TestFleet } from '../../harness/index.ts';
import { contractBreaches } from './status-contract.ts';

export const FILES_LAYER = 'application/vnd.cncf.flux.content.v1.tar+gzip';

/** A name that ends in .sh is executable, and a content that starts with "->" makes a symbolic link. */
export async function tarballOf(files: Record<string, string>): Promise<Buffer> {
  const tar = pack();
  for (const [name, text] of Object.entries(files)) {
    if (text.startsWith('->')) tar.entry({ name, type: 'symlink', linkname: text.slice(2) });
    else tar.entry({ name, mode: name.endsWith('.sh') ? 0o755 : 0o644 }, text);
  }
  tar.finalize();
  return gzipSync(await buffer(tar as AsyncIterable<Buffer>));
}

export function archiveOf({ status }: OCIRepository): Promise<Buffer> {
  if (!status?.artifact) throw new Error('the OCIRepository has no artifact');
  return fetchArchive(status.artifact, AbortSignal.timeout(30_000));
}

/** A namespace with one OCIRepository, whose status is held to Flux's contract at each wait. */
export async function ociTenant({ hub, registry }: Pick<TestFleet, 'hub' | 'registry'>) {
  const namespace = await hub.freshNamespace();
  const name = { namespace, name: 'app' };
  const path = `${namespace}/app`;
  let request = 0;
  const settled = (expected: object): Promise<OCIRepository> =>
    hub.waitFor(OCIRepository, name, (source) => {
      const ready = findCondition(source.status?.conditions, 'Ready');
      expect(ready).toMatchObject({ ...expected, observedGeneration: source.metadata.generation });
      expect(source.status?.lastHandledReconcileAt).toBe(String(request));
      expect(contractBreaches(source)).toEqual([]);
    });
  return {
    name,
    path,
    /** Gives the manifest's digest. */
    async push(tag: string, files: Record<string, string> = { tag }, annotations?: object): Promise<string> {
      const layers = [{ mediaType: FILES_LAYER, bytes: await tarballOf(files) }];
      return (await registry.pushArtifact(path, tag, layers, { annotations })).digest;
    },
    secret(secretName: string, values: Record<string, string>) {
      const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
      return hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: secretName }, data });
    },
    /** Writes the spec, and asks for a pass. The long interval shows that nothing else starts one. */
    apply(spec: object = {}) {
      const metadata = { ...name, annotations: { 'reconcile.fluxcd.io/requestedAt': String(++request) } };
      const { apiVersion, kind } = OCIRepository;
      const usual = { url: registry.url(path), insecure: true, interval: '1h' };
      return hub.apply({ apiVersion, kind, metadata, spec: { ...usual, ...spec } });
    },
    ready: (revision: string) => settled({ status: 'True', message: `stored artifact for digest '${revision}'` }),
    fails: (reason: string, text: string) =>
      settled({ status: 'False', reason, message: expect.stringContaining(text) }),
  };
}
