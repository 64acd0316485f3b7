import { expect, test } from '@jest/globals';
import { servicesOf } from './service.ts';

const config = { releaseName: 'web', releaseNamespace: 'edge' };

test.each([
  ['config', { services: [{ template: 'nginx', install: true, config }] }],
  ['beachHeadServices', { beachHeadServices: [{ serviceTemplate: 'nginx', config }] }],
  ['name and namespace', { services: [{ template: 'nginx', name: 'web', namespace: 'edge', disable: false }] }],
  [
    'two spellings that agree',
    { services: [{ template: 'nginx', name: 'web', install: true, disable: false, config }] },
  ],
])('reads a service written with %s', (_, spec) => {
  expect(servicesOf(spec)).toEqual([{ field: expect.any(String), template: 'nginx', placed: true, ...config }]);
});

test.each([
  [{ template: 'nginx' }, 'nginx', 'nginx'],
  [{ template: 'nginx', name: 'web' }, 'web', 'web'],
  [{ template: 'nginx', namespace: 'edge' }, 'nginx', 'edge'],
])('fills in the names of %j', (entry, releaseName, releaseNamespace) => {
  expect(servicesOf({ services: [entry] })).toMatchObject([{ releaseName, releaseNamespace }]);
});

test.each([{ install: false }, { disable: true }, { install: false, disable: true }, { disable: true, values: '[' }])(
  'leaves out a service with %j',
  (switches) => {
    expect(servicesOf({ services: [{ template: 'nginx', ...switches }] })).toEqual([]);
  },
);

test.each([
  [{ install: true, disable: true }, 'spec.services[1] has install: true but disable: true. Remove one of them.'],
  [{ install: false, disable: false }, 'install: false but disable: false'],
  [{ name: 'other', config }, 'name "other" but config.releaseName "web"'],
  [{ namespace: 'other', config }, 'namespace "other" but config.releaseNamespace "edge"'],
  [{ config: { replicas: 2 } }, 'Put values for the chart in spec.services[1].values.'],
  [{ name: 'Web' }, 'Set spec.services[1].name to'],
  [{ name: 'a'.repeat(54) }, 'at most 53'],
  [{ name: 'web.v2' }, '"web.v2" cannot name a namespace. Set spec.services[1].namespace'],
  [{ values: 'a: [' }, 'spec.services[1].values cannot be parsed'],
])('fails the service with %j, and no other', (entry, message) => {
  const [sound, broken] = servicesOf({ services: [{ template: 'dns' }, { template: 'nginx', ...entry }] });
  expect(sound.failure).toBeUndefined();
  expect(broken.failure).toMatchObject({ remedy: 'stall', message: expect.stringContaining(message) });
});

test('fails both entries that name one release', () => {
  const services = servicesOf({
    services: [{ template: 'a', config }],
    beachHeadServices: [{ serviceTemplate: 'b', config }],
  });
  const message =
    'spec.services[0] and spec.beachHeadServices[0] are both release edge/web. Remove one, or give it another name.';
  expect(services.map(({ failure }) => failure.message)).toEqual([message, message]);
});

test.each([
  [{ options: { timeout: 'soon' } }, 'spec.services[0].options.timeout'],
  [{ driftExclusions: [{ paths: ['replicas'] }] }, 'spec.services[0].driftExclusions[0].paths'],
  [{ valuesFrom: [{ kind: 'Secret', name: 'a', targetPath: 'a..b' }] }, 'spec.services[0].valuesFrom[0].targetPath'],
  [{ patches: [{ patch: '[]', target: { labelSelector: '=' } }] }, 'spec.services[0].patches[0].target.labelSelector'],
  [{ overrides: [{ clusterSelector: {} }] }, 'spec.services[0].overrides[0].clusterSelector is empty'],
  [
    { overrides: [{ clusterSelector: { matchLabels: { a: 'b' } }, values: '[' }] },
    'spec.services[0].overrides[0].values',
  ],
])('fails only the service that has %j', (settings, field) => {
  const [bad, good] = servicesOf({ services: [{ template: 'a', ...settings }, { template: 'b' }] });
  expect([bad.failure.message, good.failure]).toEqual([expect.stringContaining(field), undefined]);
});

test('fails the services that are past the limit, and keeps them listed', () => {
  const services = servicesOf({ services: Array.from({ length: 502 }, (_, n) => ({ template: `app-${n}` })) });
  expect(services).toHaveLength(502);
  expect(services.flatMap(({ failure }) => failure?.message ?? [])).toEqual([
    expect.stringContaining('spec.services[500] is past the limit of 500 services'),
    expect.stringContaining('spec.services[501] is past'),
  ]);
});
