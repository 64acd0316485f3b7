import { keepCaCopy, serviceHostNames, ServingCertificate } from '@beachhead/certificates';
import type { RegistryContext } from './flags.ts';

// deploy/chart-registry/rbac.yaml grants these by name.
const GENERATED_SECRET = 'beachhead-chart-registry-generated';
const CA_SECRET = 'beachhead-chart-registry-ca';

interface Trust {
  certificate: ServingCertificate;
  /** Call on becoming the leader: makes the writes that were skipped on standby. */
  lead(this: void): void;
}

/** Keeps the registry's certificate, and the copies of its CA. Undefined for plain HTTP. */
export function startTrust(context: RegistryContext): Trust | undefined {
  const { flags, namespace, metrics, log } = context;
  refuseIdleFlags(flags);
  if (flags.plainHttp) {
    log.warn('Serving without TLS');
    return undefined;
  }
  const issue = {
    name: 'Beachhead chart registry CA',
    hosts: [...serviceHostNames(flags.serviceName, namespace), ...flags.tlsHosts],
    lifetime: flags.certificateLifetime,
    caLifetime: flags.caLifetime,
  };
  const secret = { namespace, name: flags.tlsSecret ?? GENERATED_SECRET };
  const certificate = new ServingCertificate({ secret, issue: flags.tlsSecret ? undefined : issue }, context);

  const expiry = metrics.gauge(
    'beachhead_registry_certificate_expiry_timestamp_seconds',
    'End of the served certificate',
  );
  certificate.onChange(({ expires, caBundle }) => {
    expiry.set(expires / 1000);
    if (!caBundle) log.warn('The TLS Secret has no ca.crt, so no CA is published', { secret: secret.name });
  });
  const copied = metrics.gauge('beachhead_registry_ca_copy_current', '1 while a namespace has the CA', ['namespace']);
  const copies = [...new Set([namespace, ...flags.caNamespaces])].map((target) => {
    const report = (current: boolean): void => copied.set({ namespace: target }, Number(current));
    return keepCaCopy(certificate, { secret: { namespace: target, name: CA_SECRET }, report }, context);
  });
  return { certificate, lead: () => [certificate.wake, ...copies].forEach((wake) => wake()) };
}

function refuseIdleFlags({ plainHttp, tlsSecret, tlsHosts, caNamespaces }: RegistryContext['flags']): void {
  if (plainHttp && (tlsSecret || tlsHosts.length > 0 || caNamespaces.length > 0)) {
    throw new Error(
      '--plain-http uses no certificate. Drop it, or drop --tls-secret, --tls-hosts and --ca-namespaces.',
    );
  }
  if (tlsSecret && tlsHosts.length > 0) {
    throw new Error('--tls-hosts cannot change the certificate in --tls-secret. Drop one of the two.');
  }
}
