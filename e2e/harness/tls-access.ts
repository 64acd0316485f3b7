import { parse } from 'yaml';

interface Kubeconfig {
  clusters: [{ cluster: Record<string, string> }];
  users: [{ user: Record<string, string> }];
}

/** What it takes to reach a local cluster without a KubeClient. Certificates and the key are PEM. */
export function accessOf(kubeconfig: string): { server: string; tls: Record<'ca' | 'cert' | 'key', string> } {
  const { clusters, users } = parse(kubeconfig) as Kubeconfig;
  const fields = { ...clusters[0].cluster, ...users[0].user };
  const pem = (name: string): string => atob(fields[`${name}-data`] ?? '');
  const tls = { ca: pem('certificate-authority'), cert: pem('client-certificate'), key: pem('client-key') };
  return { server: fields.server ?? '', tls };
}
