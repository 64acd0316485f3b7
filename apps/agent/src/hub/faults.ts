import type { ClusterIdentity } from '@beachhead/agents';
import { asFailure, ConnectionError, Failure, isApiError, messageOf, retry, stall } from '@beachhead/core';
import { isTrustFault, ProxyError } from '@beachhead/network';
import { validityOf, type HubRoute } from './credentials/credentials.ts';
import type { HubLogin } from './dialer.ts';

interface Attempt {
  route: HubRoute;
  cluster: ClusterIdentity;
  login: HubLogin;
}

export function isTrustFailure(error: unknown): boolean {
  return error instanceof ConnectionError && isTrustFault(error.code);
}

/** Whether the API server itself answered 401. A proxy's 401 lacks the reason. */
export function isUnauthorized(error: unknown): boolean {
  return isApiError(error, 401) && error.reason === 'Unauthorized';
}

function rejoinAdvice({ namespace, name }: ClusterIdentity, flags = ''): string {
  return `"beachhead cluster join ${name} -n ${namespace}${flags}" on the hub, and apply what it prints to this cluster.`;
}

/** Names what went wrong with a call to the hub, and the fix. */
export function hubFault(error: unknown, attempt: Attempt, now: number = Date.now()): Failure {
  if (error instanceof ConnectionError) return connectionFault(error, attempt);
  const { cluster, login } = attempt;
  const rejoin = rejoinAdvice(cluster);
  if (isUnauthorized(error)) {
    if (!('token' in login)) return certificateFault(validityOf(login.cert).notAfter, now, rejoin);
    const expiry = expiryOf(login.token);
    return expiry < now
      ? stall(
          'BootstrapTokenExpired',
          `The bootstrap token expired at ${new Date(expiry).toISOString()}. Run ${rejoin}`,
        )
      : stall(
          'BootstrapTokenRejected',
          `The hub does not accept the bootstrap token, as happens once the cluster is removed. Run ${rejoin}`,
        );
  }
  if (isApiError(error, 403, 404) && error.reason) {
    const title = `${cluster.namespace}/${cluster.name}`;
    const cause = `The hub gives this agent no access, as happens once ${title} is removed: ${error.message}`;
    return stall('AccessRevoked', `${cause}. Its releases keep running. To join again, run ${rejoin}`);
  }
  if (isApiError(error, 401, 403, 407)) return proxyRefusal(attempt.route.server, error.status);
  return isApiError(error) ? retry('HubFailed', `The hub answered: ${error.message}`) : asFailure(error);
}

function connectionFault(error: ConnectionError, { route: { server }, cluster }: Attempt): Failure {
  if (error.cause instanceof Failure) return error.cause;
  const refusal = error.cause instanceof ProxyError ? error.cause.status : undefined;
  if (refusal && refusal < 500) return proxyRefusal(server, refusal);
  const cause = messageOf(error.cause);
  if (isTrustFailure(error)) {
    const fault = `The certificate of ${server} is from a CA that this agent does not trust: ${cause}.`;
    return stall('HubNotTrusted', `${fault} If the hub's CA has changed, run ${rejoinAdvice(cluster)}`);
  }
  if (error.code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    const fix = `With an address that it names, run ${rejoinAdvice(cluster, ' --hub-server URL')}`;
    return stall('HubNameMismatch', `The certificate of ${server} is for another name: ${cause}. ${fix}`);
  }
  if (error.code === 'CERT_HAS_EXPIRED' || error.code === 'CERT_NOT_YET_VALID') {
    const fix = "Check this cluster's clock, and then the hub's serving certificate.";
    return retry('HubCertificateOutOfDate', `The certificate of ${server} is not valid now: ${cause}. ${fix}`);
  }
  const fix = 'Check that this cluster can open connections to that address. Its releases keep running.';
  return retry('HubUnreachable', `The hub at ${server} does not answer: ${cause}. ${fix}`);
}

function proxyRefusal(server: string, status: number): Failure {
  const fix = 'Check --hub-proxy and --hub-proxy-secret, and that the proxy allows that address.';
  return retry('ProxyRefused', `Something on the way to ${server} answered with HTTP ${status}. ${fix}`);
}

function certificateFault(notAfter: number, now: number, rejoin: string): Failure {
  const fix = `Unless the bootstrap token is still good, run ${rejoin}`;
  if (notAfter < now) {
    return stall(
      'CertificateExpired',
      `The agent's certificate expired at ${new Date(notAfter).toISOString()}. ${fix}`,
    );
  }
  const causes = 'its client CA has changed, or a load balancer ends TLS before the API server';
  return stall('CertificateRejected', `The hub does not accept the agent's certificate: ${causes}. ${fix}`);
}

// Only the wording depends on this, so the token's signature is of no concern.
function expiryOf(token: string): number {
  try {
    return (JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as { exp: number }).exp * 1000;
  } catch {
    return Infinity;
  }
}
