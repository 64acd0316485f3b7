import { expect, test } from '@jest/globals';
import { accessFlags } from './access-flags.ts';

test.each([
  [undefined, { name: 'beachhead-profile-deployer' }],
  ['sveltos/addon-controller', { namespace: 'sveltos', name: 'addon-controller' }],
])("reads the deployer's account from %s", (text, account) => {
  expect(accessFlags.deployerServiceAccount.parse(text)).toStrictEqual(account);
});

test.each([
  ['deployerServiceAccount', 'system:serviceaccount:a:b', 'namespace/name'],
  ['deployerServiceAccount', 'a/b/c', 'namespace/name'],
  ['maxCertificateLifetime', '5m', '600s or more'],
  ['requestRetention', '0s', '2s or more'],
] as const)('%s refuses %s', (flag, text, fix) => {
  expect(() => accessFlags[flag].parse(text)).toThrow(fix);
});
