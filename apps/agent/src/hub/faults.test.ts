import { CertificateAuthority } from '@beachhead/certificates';
import { ApiError, ConnectionError } from '@beachhead/core';
import { ProxyError } from '@beachhead/network';
import { beforeAll, expect, test } from '@jest/globals';
import { hubFault } from './faults.ts';

const YEARS_LATER = Date.now() + 2 * 365 * 86_400_000;
const claims = Buffer.from(JSON.stringify({ exp: Math.floor(Date.now() / 1000) + 3600 })).toString('base64url');
const logins = { token: { token: `head.${claims}.hunter2` }, opaque: { token: 'hunter2' } };
beforeAll(async () => {
  logins.certificate = await (await CertificateAuthority.create()).issueClient('agent');
});

const unauthorized = new ApiError(401, { reason: 'Unauthorized' });
const failed = (code) => new ConnectionError('https://hub', Object.assign(new Error('no'), { code }));
const rejoin = 'beachhead cluster join shop -n edge';

test.each([
  ['BootstrapTokenExpired', unauthorized, 'token', YEARS_LATER, rejoin],
  ['BootstrapTokenRejected', unauthorized, 'token', undefined, rejoin],
  ['BootstrapTokenRejected', unauthorized, 'opaque', YEARS_LATER, rejoin],
  ['CertificateExpired', unauthorized, 'certificate', YEARS_LATER, rejoin],
  ['CertificateRejected', unauthorized, 'certificate', undefined, 'load balancer'],
  ['AccessRevoked', new ApiError(403, { reason: 'Forbidden' }), 'certificate', undefined, rejoin],
  ['ProxyRefused', new ApiError(403, {}), 'certificate', undefined, '--hub-proxy'],
  [
    'ProxyRefused',
    new ConnectionError('https://hub', new ProxyError('no', { status: 407 })),
    'token',
    undefined,
    '407',
  ],
  ['HubFailed', new ApiError(503, {}), 'token', undefined, 'HTTP 503'],
  ['HubNotTrusted', failed('UNABLE_TO_VERIFY_LEAF_SIGNATURE'), 'certificate', undefined, rejoin],
  ['HubNotTrusted', failed('SELF_SIGNED_CERT_IN_CHAIN'), 'token', undefined, rejoin],
  ['HubNameMismatch', failed('ERR_TLS_CERT_ALTNAME_INVALID'), 'token', undefined, '--hub-server'],
  ['HubCertificateOutOfDate', failed('CERT_NOT_YET_VALID'), 'token', undefined, 'clock'],
  ['HubUnreachable', failed('ECONNREFUSED'), 'token', undefined, 'https://hub'],
])('names %s, with the fix and without the token', (reason, error, login, now, fix) => {
  const attempt = {
    route: { server: 'https://hub' },
    cluster: { namespace: 'edge', name: 'shop' },
    login: logins[login],
  };
  const fault = hubFault(error, attempt, now);
  expect([fault.reason, fault.message]).toEqual([reason, expect.stringContaining(fix)]);
  expect(fault.message).not.toContain('hunter2');
});
