import {
  AGENT_SIGNER,
  AGENT_USAGES,
  type CertificateSigningRequest,
  type ClusterIdentity,
  subjectOf,
} from '@beachhead/agents';
import type { RequestContent } from '@beachhead/certificates';
import { sameJson } from '@beachhead/core';
import { bootstrapUserOf } from '../access/requesters.ts';

export interface ApprovalInput {
  spec: CertificateSigningRequest['spec'];
  /** Undefined when `spec.request` cannot be read. */
  content: RequestContent | undefined;
  /** Undefined when no cluster that has access to the hub goes with the request. */
  cluster: ClusterIdentity | undefined;
  /** The UID that the cluster's bootstrap account has now. */
  bootstrapUid: string | undefined;
  /** How many other requests of this requester wait for the signer. */
  pending: number;
  longestSeconds: number;
}

export interface Denial {
  reason: string;
  message: string;
}

const MOST_PENDING = 3;

/** Why a request must not be approved, if there is a reason. A message repeats nothing that the requester wrote. */
export function denialOf(input: ApprovalInput): Denial | undefined {
  const { spec, content, cluster, pending, longestSeconds } = input;
  if (spec.signerName !== AGENT_SIGNER) return deny('WrongSigner', `spec.signerName must be ${AGENT_SIGNER}.`);
  if (!cluster) {
    return deny('UnknownCluster', 'no cluster with an agent goes with this request. Run "beachhead cluster join".');
  }
  const impostor = requesterDenial(input, cluster);
  if (impostor) return impostor;
  if (!sameMembers(spec.usages ?? [], AGENT_USAGES)) {
    return deny('WrongUsages', `spec.usages must be exactly ${AGENT_USAGES.join(' and ')}.`);
  }
  if (spec.expirationSeconds === undefined || spec.expirationSeconds > longestSeconds) {
    return deny(
      'LifetimeTooLong',
      `spec.expirationSeconds must be set, to ${longestSeconds} or less. Ask for less, or raise agent-manager's --max-certificate-lifetime.`,
    );
  }
  const flaw = contentDenial(content, cluster);
  if (flaw || pending < MOST_PENDING) return flaw;
  return deny(
    'TooManyPending',
    `${MOST_PENDING} approved requests already wait to be signed. Check that the hub signs for ${AGENT_SIGNER}.`,
  );
}

function requesterDenial({ spec, bootstrapUid }: ApprovalInput, cluster: ClusterIdentity): Denial | undefined {
  const { commonName, groups } = subjectOf(cluster);
  if (spec.username === commonName && groups.every((group) => spec.groups?.includes(group))) return undefined;
  if (spec.username !== bootstrapUserOf(cluster)) {
    return deny('WrongRequester', "only the cluster's own bootstrap account or agent may ask for its certificate.");
  }
  // An API server goes on accepting a token for some seconds after its account was replaced.
  if (bootstrapUid !== undefined && spec.uid === bootstrapUid) return undefined;
  return deny('TokenSpent', 'the bootstrap token has already served. Run "beachhead cluster join" for a new one.');
}

function contentDenial(content: RequestContent | undefined, cluster: ClusterIdentity): Denial | undefined {
  if (!content) return deny('Unreadable', 'spec.request must be one PEM certificate request, and nothing else.');
  if (!content.selfSigned) return deny('BadSignature', 'spec.request must be signed by the key that it holds.');
  if (!content.strongKey)
    return deny('WeakKey', 'the key must be ECDSA on P-256 or larger, or RSA of 2048 bits or more.');
  const { commonName, groups } = subjectOf(cluster);
  const wanted = [`CN=${commonName}`, ...groups.map((group) => `O=${group}`)];
  const asked = content.subject.map(([type, value]) => `${type}=${value}`);
  if (!sameMembers(asked, wanted)) return deny('WrongSubject', `the subject must be exactly ${wanted.join(', ')}.`);
  if (content.extras.length === 0) return undefined;
  return deny('ExtraNames', 'spec.request must have no alternative names, extensions or attributes.');
}

function sameMembers(one: readonly string[], other: readonly string[]): boolean {
  return sameJson([...one].sort(), [...other].sort());
}

function deny(reason: string, message: string): Denial {
  return { reason, message };
}
