import { GoogleAuth } from 'google-auth-library';
import type { Grant } from './grant-cache.ts';

export async function logIn(): Promise<Grant> {
  const client = await new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' }).getClient();
  const { token } = await client.getAccessToken();
  if (!token) throw new Error('Google answered without a token');
  return { username: 'oauth2accesstoken', password: token, expires: client.credentials.expiry_date ?? 0 };
}
