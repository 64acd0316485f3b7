import { HelmRepository, Namespace, Secret, ServiceTemplate } from '@beachhead/core';
import { randomBytes } from 'node:crypto';
import type { Rig } from '../rig.ts';
import { headOf, NAMESPACE, SERVICES } from './declarations.ts';

const ARCHIVE_BYTES = 20_000;

/** Gives each service a chart and a valid ServiceTemplate, and returns the archives' digests by service. */
export async function publishCatalog(
  { hub, registry }: Rig,
  namespace: string,
  services: readonly string[] = SERVICES,
): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for (const name of services) {
    const files = { 'bulk.txt': randomBytes(ARCHIVE_BYTES).toString('base64') };
    digests.set(name, (await registry.push('charts', { name, files })).digest);
  }
  const login = headOf(Secret, 'registry-login', namespace);
  const repository = {
    type: 'oci',
    url: registry.url('charts'),
    insecure: true,
    secretRef: { name: 'registry-login' },
  };
  await hub.apply([
    headOf(Namespace, NAMESPACE),
    { ...login, stringData: { username: 'bench', password: 'bench' } },
    { ...headOf(HelmRepository, 'hmc-templates', namespace), spec: repository },
    ...services.map((chartName) => ({
      ...headOf(ServiceTemplate, chartName, namespace),
      spec: { helm: { chartName, chartVersion: '1.0.0' } },
    })),
  ]);
  for (const name of services) {
    await hub.waitFor(ServiceTemplate, { namespace, name }, ({ status }) => status?.valid === true);
  }
  return digests;
}
