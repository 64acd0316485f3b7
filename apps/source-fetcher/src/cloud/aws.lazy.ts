import { ECRClient, GetAuthorizationTokenCommand } from '@aws-sdk/client-ecr';
import type { EcrEndpoint } from '@beachhead/sources';
import { AwsV4Signer } from 'aws4fetch';
import type { Grant } from './grant-cache.ts';

/** ECR Public gives out tokens in this region alone, wherever the caller is. */
const PUBLIC_REGION = 'us-east-1';

interface PublicAnswer {
  /** `expiresAt` is in seconds. */
  authorizationData?: { authorizationToken?: string; expiresAt?: number };
  message?: string;
}

export async function logIn({ region, fips }: EcrEndpoint, signal: AbortSignal): Promise<Grant> {
  const client = new ECRClient({ region, useFipsEndpoint: fips || undefined, maxAttempts: 1 });
  try {
    const reply = await client.send(new GetAuthorizationTokenCommand({}), { abortSignal: signal });
    const { authorizationToken, expiresAt } = reply.authorizationData?.[0] ?? {};
    return grantOf(authorizationToken, expiresAt?.getTime());
  } finally {
    client.destroy();
  }
}

/** ECR Public is a separate API. For its one call, the private ECR client is used to find credentials and settings. */
export async function logInToPublic(signal: AbortSignal): Promise<Grant> {
  const client = new ECRClient({ region: PUBLIC_REGION });
  try {
    const { accessKeyId, secretAccessKey, sessionToken } = await client.config.credentials();
    const signer = new AwsV4Signer({
      ...{ accessKeyId, secretAccessKey, sessionToken, service: 'ecr-public', region: PUBLIC_REGION },
      url: publicApi(await client.config.useDualstackEndpoint()),
      method: 'POST',
      headers: {
        'content-type': 'application/x-amz-json-1.1',
        'x-amz-target': 'SpencerFrontendService.GetAuthorizationToken',
      },
      body: '{}',
    });
    const { url, ...request } = await signer.sign();
    // A redirect would take the session token along.
    const reply = await fetch(url, { ...request, redirect: 'manual', signal });
    const { authorizationData, message } = ((await reply.json().catch(() => undefined)) ?? {}) as PublicAnswer;
    if (!reply.ok) throw new Error(`ECR Public answered HTTP ${reply.status}${message ? `: ${message}` : ''}`);
    return grantOf(authorizationData?.authorizationToken, (authorizationData?.expiresAt ?? 0) * 1000);
  } finally {
    client.destroy();
  }
}

function publicApi(dualStack: boolean): string {
  const host = dualStack ? `ecr-public.${PUBLIC_REGION}.api.aws` : `api.ecr-public.${PUBLIC_REGION}.amazonaws.com`;
  return process.env.AWS_ENDPOINT_URL_ECR_PUBLIC || process.env.AWS_ENDPOINT_URL || `https://${host}`;
}

function grantOf(token = '', expires = 0): Grant {
  const [, username, password] = /^([^:]+):(.+)$/.exec(Buffer.from(token, 'base64').toString()) ?? [];
  if (!username || !password) throw new Error('ECR answered without a token');
  return { username, password, expires };
}
