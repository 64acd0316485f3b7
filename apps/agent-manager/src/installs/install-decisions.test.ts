import { agentValuesFor, DEFAULT_AGENT_VALUES, subjectOf, VALUES_ANNOTATION } from '@beachhead/agents';
import { expect, test } from '@jest/globals';
import { needsToken } from './install-agent.ts';
import { installSettingsOf } from './install-flags.ts';

const annotated = (text) => ({ metadata: { name: 'dev', annotations: { [VALUES_ANNOTATION]: text } } });

test.each([
  ['the default', undefined, undefined, DEFAULT_AGENT_VALUES.image],
  ["the fleet's", 'fleet:1', '{"replicas": 2}', 'fleet:1'],
  ["the cluster's", 'fleet:1', '{"image": "own:2"}', 'own:2'],
])('takes %s image', (_, fleet, text, image) => {
  expect(agentValuesFor(annotated(text), fleet).image).toBe(image);
});

test.each([
  ['{"proxy": hidden', /^the annotation beachhead.dev\/agent-values is not JSON\. (?!.*hidden)/],
  ['[]', /the whole must be a map/],
  ['null', /the whole must be a map/],
  ['{"imag": "a"}', /imag is not a known field/],
  ['{"replicas": "two"}', /replicas must be a whole number/],
])('refuses the values %s', (text, message) => {
  expect(() => agentValuesFor(annotated(text), undefined)).toThrow(message);
});

const on = { installAgents: true, hubServer: 'https://hub:6443', installResyncPeriod: 600_000 };

test('installs nothing unless asked', () => {
  expect(installSettingsOf({ ...on, installAgents: false })).toBeUndefined();
});

test.each([
  [{ installAgents: false, installSelector: {} }, '--install-selector goes with --install-agents'],
  [{ hubServer: undefined }, 'needs --hub-server'],
  [{ hubServer: 'http://hub' }, 'needs --hub-server'],
  [{ agentImage: 'two words' }, '--agent-image: image has the wrong form'],
  [{ installResyncPeriod: 0 }, '--install-resync-period is under a second'],
])('refuses the flags %j', (flags, message) => {
  expect(() => installSettingsOf({ ...on, ...flags })).toThrow(message);
});

const [dev, formerDev] = ['new', 'old'].map((uid) => ({ namespace: 'team', name: 'dev', uid }));
const hub = { server: 'https://hub', ca: 'ca' };
function token(minutes, cluster = dev, uid = 'account', address = hub) {
  const claims = Buffer.from(JSON.stringify({ 'kubernetes.io': { serviceaccount: { uid } } })).toString('base64url');
  return {
    bootstrap: { cluster, hub: address, token: `head.${claims}.seal`, expires: new Date(minutes * 60_000).toJSON() },
  };
}
const certificate = (expires, cluster = dev) => ({ certificate: { ...subjectOf(cluster), expires } });

test.each([
  ['nothing', {}, true],
  ['a fresh token', token(50), false],
  ['a token about to run out', token(5), true],
  ['a token that was revoked', token(50, dev, 'former account'), true],
  ['a token of unknown age', { bootstrap: { ...token(50).bootstrap, expires: undefined } }, true],
  ['a token and an old CA', token(50, dev, 'account', { ...hub, ca: 'old' }), true],
  ['a certificate and an old CA', { ...certificate(1), ...token(50, dev, 'account', { ...hub, ca: 'old' }) }, false],
  ['a certificate and an old address', { ...certificate(1), ...token(50, dev, 'account', { server: 'old' }) }, true],
  ['a certificate', certificate(1), false],
  ['a certificate and a spent token', { ...certificate(1), ...token(-5) }, false],
  ['an expired certificate and a spent token', { ...certificate(-1), ...token(-5) }, true],
  ["an earlier registration's credentials", { ...certificate(1, formerDev), ...token(50, formerDev) }, true],
  ["an earlier registration's certificate and a spent token", { ...certificate(1, formerDev), ...token(-5) }, true],
])('decides on a token for an agent that has %s', (_, installed, needed) => {
  expect(needsToken(installed, { cluster: dev, hub, account: 'account' }, 0)).toBe(needed);
});
