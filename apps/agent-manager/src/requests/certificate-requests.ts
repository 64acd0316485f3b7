import {
  AGENT_SIGNER,
  BOOTSTRAP_ACCOUNT,
  CertificateSigningRequest,
  hubNamespaceOf,
  identityOf,
  requestStateOf,
} from '@beachhead/agents';
import { readSigningRequest } from '@beachhead/certificates';
import {
  type Controller,
  defineKeyController,
  type Hub,
  isApiError,
  Namespace,
  type Pass,
  ServiceAccount,
  SveltosCluster,
  timestamp,
  trigger,
} from '@beachhead/core';
import { markTokenUsed } from '../access/bootstrap-account.ts';
import { isMarkedFor } from '../access/hub-objects.ts';
import { bootstrapUserOf, clusterOf, expiredOf, requestsByUser } from '../access/requesters.ts';
import { type Denial, denialOf } from './approval.ts';

/** Both in milliseconds. */
export interface RequestOptions {
  longestLifetime: number;
  retention: number;
}

const APPROVAL = { reason: 'AgentVerified', message: 'The requester and the subject belong to the same cluster.' };

/** Decides the requests of agents, and deletes them when they are done. A key is the user that filed them. */
export function certificateRequests(options: RequestOptions): Controller {
  return defineKeyController({
    name: 'certificate-requests',
    triggers: [trigger(CertificateSigningRequest, (request) => requestsByUser.valuesOf(request))],
    reads: [SveltosCluster, Namespace],
    async reconcile(user, pass) {
      const { hub } = pass;
      const requests = hub.find(requestsByUser, user).filter((request) => {
        const cluster = clusterOf(hub, request);
        return !request.metadata.deletionTimestamp && (!cluster || hub.selects(cluster));
      });
      const inPhase = (phase: string): CertificateSigningRequest[] =>
        requests.filter((request) => requestStateOf(request).phase === phase);

      const { expired, next } = expiredOf(requests, Date.now(), options.retention);
      for (const request of expired) await discard(hub, request);
      let pending = inPhase('approved').filter((request) => !expired.includes(request)).length;
      try {
        for (const request of inPhase('undecided')) if (await decide(pass, request, pending, options)) pending++;
      } catch (error) {
        // The cache is stale, usually because it does not yet show a decision of the last pass.
        if (isApiError(error, 404, 409)) return 100;
        throw error;
      }
      return next;
    },
  });
}

/** Approves or denies a request, and returns whether it was approved. */
async function decide(
  { hub, log }: Pass,
  request: CertificateSigningRequest,
  pending: number,
  { longestLifetime }: RequestOptions,
): Promise<boolean> {
  const { metadata, spec } = request;
  const object = clusterOf(hub, request);
  const cluster = object && isAdmitted(hub, object) ? identityOf(object) : undefined;
  const account =
    cluster && spec.username === bootstrapUserOf(cluster)
      ? await hub.client.get(ServiceAccount, { namespace: hubNamespaceOf(cluster), name: BOOTSTRAP_ACCOUNT })
      : undefined;
  const denial = denialOf({
    ...{ spec, cluster, pending },
    content: await readSigningRequest(Buffer.from(spec.request, 'base64').toString()),
    bootstrapUid: account?.metadata.uid,
    longestSeconds: Math.floor(longestLifetime / 1000),
  });

  if (!denial && account) await markTokenUsed(hub, account);
  // Even a denial needs the right to approve for the request's signer, and agent-manager has it for only one signer.
  if (spec.signerName === AGENT_SIGNER) await record(hub, request, denial);
  else await hub.delete(CertificateSigningRequest, request);

  const fields = { request: metadata.name, reason: denial?.reason };
  log.info(denial ? 'Request denied' : 'Request approved', fields);
  if (object && denial) {
    const message = `A certificate request by ${spec.username} was denied: ${denial.message}`;
    hub.event(object, { type: 'Warning', reason: denial.reason, message });
  } else if (object) {
    const message = account
      ? 'A bootstrap token was exchanged for a certificate.'
      : 'The agent renewed its certificate.';
    hub.event(object, { type: 'Normal', reason: 'CertificateApproved', message });
  }
  return !denial;
}

function isAdmitted(hub: Hub, object: SveltosCluster): boolean {
  const cluster = identityOf(object);
  const namespace = hub.get(Namespace, { name: hubNamespaceOf(cluster) });
  if (!namespace || !isMarkedFor(cluster, namespace)) return false;
  return !object.metadata.deletionTimestamp && !namespace.metadata.deletionTimestamp;
}

async function record(hub: Hub, request: CertificateSigningRequest, denial: Denial | undefined): Promise<void> {
  const type = denial ? 'Denied' : 'Approved';
  const conditions = [{ type, status: 'True', ...(denial ?? APPROVAL), lastUpdateTime: timestamp() }];
  await hub.client.replace(
    CertificateSigningRequest,
    { ...request, status: { conditions } },
    { subresource: 'approval' },
  );
}

async function discard(hub: Hub, request: CertificateSigningRequest): Promise<void> {
  await hub.delete(CertificateSigningRequest, request);
  const cluster = clusterOf(hub, request);
  if (!cluster || requestStateOf(request).phase !== 'approved') return;
  const message = `A certificate request was approved, but never signed. Pull mode needs a hub whose kube-controller-manager signs for ${AGENT_SIGNER}.`;
  hub.event(cluster, { type: 'Warning', reason: 'NotSigned', message });
}
