import { expect, test } from '@jest/globals';
import { tlsSettingsIn } from './repository-options.ts';

const clientCertificate = { cert: 'cert', key: 'key' };

test.each([
  [{}, {}, false],
  [{ 'ca.crt': 'new', caFile: 'old' }, { ca: 'new' }, false],
  [{ 'ca.crt': '', caFile: 'old' }, { ca: 'old' }, false],
  [{ 'tls.crt': 'cert', 'tls.key': 'key' }, { clientCertificate }, false],
  [{ certFile: 'cert', keyFile: 'key' }, { clientCertificate }, false],
  [{ 'ca.crt': 'ca', 'tls.crt': 'cert' }, { ca: 'ca' }, true],
  [{ keyFile: 'key' }, {}, true],
])('reads %j as %j', (data, tls, halfPair) => {
  expect(tlsSettingsIn(data)).toEqual({ tls, halfPair });
});
