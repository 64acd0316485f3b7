import { certificateRequestFor, CertificateSigningRequest, requestStateOf, subjectOf } from '@beachhead/agents';
import { createSigningRequest } from '@beachhead/certificates';
import { retry, stall, type Failure } from '@beachhead/core';
import type { CredentialStore, PendingRequest } from '../credentials/credential-store.ts';
import { belongTogether, type HubCredentials } from '../credentials/credentials.ts';
import type { Dial } from '../dialer.ts';
import { hubFault } from '../faults.ts';
import type { CsrAttempt } from './csr-attempts.ts';

interface CsrOptions {
  store: CredentialStore;
  dial: Dial;
  /** The lifetime of the certificate, in milliseconds. */
  lifetime: number;
  signal: AbortSignal;
}

/** The issued certificate, or the failure to report if the request stays pending for long. */
type Answer = { issued: HubCredentials } | { awaited: Failure };

/**
 * Takes one step towards a certificate: creates the CSR, or checks its state. A denied CSR stays on the hub until
 * agent-manager deletes it, and only then is it created again.
 */
export async function requestCertificate(attempt: CsrAttempt, options: CsrOptions): Promise<Answer> {
  const { route, cluster, origin } = attempt;
  const pending = await pendingFor(attempt, options.store);
  const filed = await file(attempt, pending, options);
  const title = `CertificateSigningRequest ${filed.metadata.name}`;
  const state = requestStateOf(filed);
  switch (state.phase) {
    case 'undecided': {
      const fix = 'Check that agent-manager runs on the hub.';
      return { awaited: retry('RequestNotApproved', `${title} has been neither approved nor denied. ${fix}`) };
    }
    case 'approved': {
      const fix = `Check that the hub's kube-controller-manager signs for ${filed.spec.signerName}.`;
      return { awaited: retry('RequestNotSigned', `${title} is approved, but has no certificate. ${fix}`) };
    }
    case 'refused': {
      // The bootstrap has changed, which may be the fix, so the next attempt files a new request.
      if (pending.origin !== origin) await forget(pending, options.store);
      const fix = 'Put that right, then delete the request on the hub: the agent files it again.';
      throw stall(
        'RequestDenied',
        `The hub refused ${title} (${state.reason}): ${state.message.replace(/\.$/, '')}. ${fix}`,
      );
    }
    case 'issued': {
      const pair = { cert: state.certificate, key: pending.key };
      if (belongTogether(pair)) return { issued: { ...pair, route, cluster, origin, obtained: Date.now() } };
      throw stall(
        'CertificateUnusable',
        `The certificate in ${title} is not for the agent's key. Check the hub's signer.`,
      );
    }
  }
}

async function pendingFor({ cluster, origin }: CsrAttempt, store: CredentialStore): Promise<PendingRequest> {
  const { credentials, pending } = await store.read();
  const known = pending.find(({ uid }) => uid === cluster.uid);
  if (known) return known;
  const made = { uid: cluster.uid, origin, ...(await createSigningRequest(subjectOf(cluster))) };
  // The previous request is kept too: it may be a renewal, which must go on if the new identity's bootstrap fails.
  await store.write({ credentials, pending: [made, ...pending.slice(0, 1)] });
  return made;
}

async function forget({ uid }: PendingRequest, store: CredentialStore): Promise<void> {
  const { credentials, pending } = await store.read();
  await store.write({ credentials, pending: pending.filter((other) => other.uid !== uid) });
}

async function file(
  attempt: CsrAttempt,
  { request }: PendingRequest,
  { dial, lifetime, signal }: CsrOptions,
): Promise<CertificateSigningRequest> {
  const wanted = certificateRequestFor(attempt.cluster, request, Math.floor(lifetime / 1000));
  const hub = dial(attempt.route, attempt.login);
  try {
    const found = await hub.get(CertificateSigningRequest, wanted.metadata, { signal });
    return found ?? (await hub.create(CertificateSigningRequest, wanted, { signal }));
  } catch (error) {
    throw hubFault(error, attempt);
  } finally {
    hub.close();
  }
}
