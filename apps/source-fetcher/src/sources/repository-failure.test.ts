import { ChartError } from '@beachhead/charts';
import { expect, test } from '@jest/globals';
import { repositoryFailure } from './repository-failure.ts';

const registry = { type: 'oci', url: 'oci://a.test' };
const index = { url: 'https://a.test' };
const secretRef = { name: 'login' };

test.each([
  [
    'server-is-http',
    registry,
    'chart',
    'retry ChartPullError',
    'Set spec.insecure: true on HelmRepository team/charts',
  ],
  ['server-is-http', index, 'index', 'retry Failed', 'Start spec.url of HelmRepository team/charts with http://'],
  ['server-is-https', registry, 'chart', 'retry ChartPullError', 'Remove spec.insecure'],
  ['unauthorized', registry, 'chart', 'retry AuthenticationFailed', 'name it in spec.secretRef'],
  ['unauthorized', { ...index, secretRef }, 'index', 'retry Failed', 'in Secret team/login'],
  ['unauthorized', { ...index, secretRef }, 'chart', 'retry AuthenticationFailed', 'spec.passCredentials'],
  ['bad-url', { url: 'oci://a.test' }, 'index', 'stall URLInvalid', 'Set spec.type: oci'],
  ['bad-url', { ...index, type: 'oci' }, 'chart', 'stall URLInvalid', 'remove spec.type'],
  ['bad-index', index, 'index', 'retry IndexationFailed', 'index.yaml'],
  ['version-not-found', index, 'chart', 'retry InvalidChartReference', 'publish this one'],
  ['version-not-found', registry, 'chart', 'retry ChartPullError', 'publish this one'],
  ['bad-range', registry, 'chart', 'stall InvalidChartReference', 'a range such as'],
  ['too-large', index, 'index', 'retry Failed', '--helm-index-max-size'],
])('gives the fix for %s from %j (%s)', (code, spec, download, verdict, fix) => {
  const repository = { kind: 'HelmRepository', metadata: { namespace: 'team', name: 'charts' }, spec };
  const { remedy, reason, message } = repositoryFailure(new ChartError(code, 'the cause'), repository, download);
  expect(`${remedy} ${reason}`).toBe(verdict);
  expect(message).toContain('the cause. ');
  expect(message).toContain(fix);
});
