import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { describeLookup, parseApiPath } from './api-path.ts';

test.each([
  ['/version?timeout=32s', { type: 'version' }],
  ['/apis', { type: 'groups', root: 'apis' }],
  ['/api/v1', { type: 'resources', apiVersion: 'v1' }],
  ['/apis/apps/v1?timeout=32s', { type: 'resources', apiVersion: 'apps/v1' }],
])('%s is discovery', (path, expected) => {
  expect(parseApiPath(path)).toEqual(expected);
});

test.each([
  ['/api/v1/namespaces', 'namespaces'],
  ['/api/v1/namespaces/shop', 'namespaces shop'],
  ['/api/v1/namespaces/shop/secrets', 'secrets in shop'],
  ['/api/v1/namespaces/shop/secrets/status', 'secrets shop/status'],
  ['/apis/apps/v1/deployments', 'deployments.apps'],
  [
    '/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode',
    'clusterroles.rbac.authorization.k8s.io system:node',
  ],
])('%s looks up %s', (path, expected) => {
  const parsed = parseApiPath(path);
  expect(parsed?.type === 'objects' && describeLookup(parsed.lookup)).toBe(expected);
});

test.each([
  '',
  '/',
  '/metrics',
  '/openapi/v3',
  '/logs/v1/audit',
  '//api/v1/secrets',
  '/api/v1/secrets/',
  '/api/v1/secrets?watch=true',
  '/api/v1/secrets?timeout=1s&watch=1',
  '/api/v1/watch/secrets',
  '/api/v1/nodes/one/proxy',
  '/api/v1/namespaces/shop/status',
  '/api/v1/namespaces/shop/namespaces/bank',
  '/api/v1/namespaces/shop/pods/web/log',
  '/api/v1/namespaces//secrets',
  '/api/v1/namespaces/../secrets',
  '/api/v1/namespaces/shop/secrets/%2e%2e',
  '/api/v1/namespaces/shop/pods/web%2Flog',
  '/api/v1/namespaces/shop/pods/web%252Flog',
  '/api/v1/namespaces/shop/pods/%zz',
  '/api/v1/namespaces/shop/*',
])('%j is refused', (path) => {
  expect(parseApiPath(path)).toBeUndefined();
});

test('a path that is accepted has no part that the lookup does not account for', () => {
  const part = fc.constantFrom('namespaces', 'secrets', 'watch', 'a', '..', '', '%2f', 'a%20b', 'log');
  const property = fc.property(fc.array(part, { minLength: 1, maxLength: 5 }), (parts) => {
    const parsed = parseApiPath(`/api/v1/${parts.join('/')}`);
    if (parsed?.type !== 'objects') return expect(parsed).toBeUndefined();
    const { namespace, resource, name } = parsed.lookup;
    const again = [namespace && 'namespaces', namespace, resource, name].filter((each) => each !== undefined);
    expect(again.map(encodeURIComponent)).toEqual(parts);
    expect(again.join(' ')).not.toMatch(/\/|\.\./);
  });
  fc.assert(property, { seed: 8, numRuns: 1000 });
});
