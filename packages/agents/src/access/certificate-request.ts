import { type Kind, kindAt, type KubeObject } from '@beachhead/core';
import { createHash } from 'node:crypto';
import { AGENT_LABEL, type ClusterIdentity, hubNamespaceOf } from '../identity.ts';

export interface CertificateSigningRequest extends KubeObject {
  spec: {
    /** PEM, in base64. */
    request: string;
    signerName: string;
    usages?: string[];
    expirationSeconds?: number;
    /** The API server fills in these three from the credentials of whoever files the request. */
    username?: string;
    uid?: string;
    groups?: string[];
  };
  status?: {
    conditions?: { type: string; status: string; reason?: string; message?: string; lastUpdateTime?: string }[];
    /** PEM, in base64. */
    certificate?: string;
  };
}

export const CertificateSigningRequest: Kind<CertificateSigningRequest> = kindAt({
  apiVersion: 'certificates.k8s.io/v1',
  kind: 'CertificateSigningRequest',
  plural: 'certificatesigningrequests',
  namespaced: false,
});

export const AGENT_SIGNER = 'kubernetes.io/kube-apiserver-client';
export const AGENT_USAGES: readonly string[] = ['digital signature', 'client auth'];

export type RequestState =
  | { phase: 'undecided' | 'approved' }
  | { phase: 'issued'; certificate: string }
  | { phase: 'refused'; reason: string; message: string };

/**
 * The CertificateSigningRequest that an agent creates for the PEM `request`. An agent may create and get these but not
 * list them, and the name derives from its key, so no other cluster can take that name or find the object.
 */
export function certificateRequestFor(
  cluster: ClusterIdentity,
  request: string,
  expirationSeconds: number,
): CertificateSigningRequest {
  const namespace = hubNamespaceOf(cluster);
  return {
    apiVersion: CertificateSigningRequest.apiVersion,
    kind: CertificateSigningRequest.kind,
    metadata: {
      name: `${namespace}-${createHash('sha256').update(request).digest('hex').slice(0, 20)}`,
      labels: { [AGENT_LABEL]: namespace },
    },
    spec: {
      request: Buffer.from(request).toString('base64'),
      signerName: AGENT_SIGNER,
      usages: [...AGENT_USAGES],
      expirationSeconds,
    },
  };
}

export function requestStateOf({
  status: { conditions = [], certificate } = {},
}: CertificateSigningRequest): RequestState {
  const refusal = conditions.find(({ type }) => type === 'Denied' || type === 'Failed');
  if (refusal) return { phase: 'refused', reason: refusal.reason ?? refusal.type, message: refusal.message ?? '' };
  if (certificate) return { phase: 'issued', certificate: Buffer.from(certificate, 'base64').toString() };
  return { phase: conditions.some(({ type }) => type === 'Approved') ? 'approved' : 'undecided' };
}
