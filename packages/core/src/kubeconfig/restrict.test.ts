import { expect, test } from '@jest/globals';
import { restrictKubeconfig } from './restrict.ts';

const kubeconfig = ({ cluster = {}, user = {}, ...rest } = {}) =>
  JSON.stringify({
    'current-context': 'b',
    contexts: [
      { name: 'a', context: { cluster: 'c', user: 'other' } },
      { name: 'b', context: { cluster: 'c', user: 'u' } },
    ],
    clusters: [{ name: 'c', cluster: { server: 'https://cluster.test:6443', ...cluster } }],
    users: [
      { name: 'other', user: { exec: { command: 'login-plugin' } } },
      { name: 'u', user: { token: 'hunter2', ...user } },
    ],
    ...rest,
  });

test('keeps the current context and nothing else', () => {
  const { clusters, users } = JSON.parse(restrictKubeconfig(kubeconfig({ cluster: { extensions: [{}] } })));
  expect(clusters).toEqual([{ name: 'target', cluster: { server: 'https://cluster.test:6443' } }]);
  expect(users).toEqual([{ name: 'target', user: { token: 'hunter2' } }]);
});

test.each([
  ['user', 'exec'],
  ['user', 'auth-provider'],
  ['user', 'tokenFile'],
  ['user', 'token-file'],
  ['user', 'client-key'],
  ['user', 'Exec'],
  ['cluster', 'certificate-authority'],
])('refuses %s.%s unless the operator allows it', (section, field) => {
  const text = kubeconfig({ [section]: { [field]: 'x' } });
  expect(() => restrictKubeconfig(text)).toThrow(`sets ${section}.${field}`);
  expect(restrictKubeconfig(text, { allowUnsafe: true })).toContain(`"${field}":"x"`);
});

test.each([
  ['token: "hunter2\n  x: [', 'not valid YAML'],
  ['hunter2', 'not a YAML mapping'],
  [kubeconfig({ 'current-context': 'z' }), 'current-context'],
  [kubeconfig({ clusters: [] }), 'no entry of clusters'],
  [kubeconfig({ cluster: { server: 'https://me:hunter2@cluster.test' } }), 'cluster.server'],
])('says what is wrong without quoting the text (%#)', (text, cause) => {
  expect(() => restrictKubeconfig(text)).toThrow(cause);
  expect(() => restrictKubeconfig(text)).not.toThrow('hunter2');
});

test('refuses a kubeconfig that would take long to parse', () => {
  expect(() => restrictKubeconfig(`clusters: [${'1,'.repeat(400_000)}]`)).toThrow('more than 20000 lines');
});
