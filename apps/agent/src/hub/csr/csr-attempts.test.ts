import { expect, test } from '@jest/globals';
import { csrAttemptsFor } from './csr-attempts.ts';

const cluster = { namespace: 'edge', name: 'shop', uid: 'first' };
const used = { hub: { server: 'https://old', ca: 'original' }, cluster, token: 'token' };
const [{ origin }] = csrAttemptsFor({ bootstrap: used });
const held = { cert: 'cert', key: 'key', cluster, origin, route: { server: 'https://old', ca: 'revised' } };
const moved = { ...used, hub: { server: 'https://new', ca: 'new' } };
const rejoined = { ...moved, cluster: { ...cluster, uid: 'second' } };

test.each([
  ['nothing to go by', {}, []],
  ['a first bootstrap', { bootstrap: used }, ['token first original']],
  ['a good certificate', { held, bootstrap: used }, []],
  ['a certificate that is due', { held, bootstrap: used, due: true }, ['cert first revised']],
  ['one that is due, and no bootstrap', { held, due: true }, ['cert first revised']],
  ['one that the hub rejects', { held, bootstrap: used, due: true, rejected: true }, ['token first revised']],
  ['one that it rejects, and no bootstrap', { held, due: true, rejected: true }, []],
  ['a new address', { held, bootstrap: moved }, ['token first new', 'cert first new']],
  ['a new identity', { held, bootstrap: rejoined }, ['token second new']],
  ['a new identity while due', { held, bootstrap: rejoined, due: true }, ['token second new', 'cert first revised']],
])('chooses the login, identity and CA for %s', (_, inputs, expected) => {
  const chosen = csrAttemptsFor(inputs).map(({ login, cluster, route }) => [
    login.token ?? login.cert,
    cluster.uid,
    route.ca,
  ]);
  expect(chosen.map((parts) => parts.join(' '))).toEqual(expected);
});
