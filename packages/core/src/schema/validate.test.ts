import { expect, test } from '@jest/globals';
import { definedKinds } from '../kinds/defined-kinds.ts';
import { ManagedCluster } from '../kinds/hmc/managed-cluster.ts';
import { ServiceTemplate } from '../kinds/hmc/service-template.ts';
import { withDefaults } from './defaults.ts';
import { validate } from './validate.ts';
import { pathOf } from './violation.ts';

const faults = (kind, spec, metadata = { name: 'dev' }) =>
  validate(kind, { metadata, spec }).map(({ steps, message }) => `${pathOf(steps)} ${message}`);

test('accepts each spelling of a service', () => {
  const services = [
    { template: 'a', install: true, config: { releaseName: 'a', releaseNamespace: 'a', createNamespace: true } },
    { template: 'b', name: 'b', namespace: 'b', disable: false, values: { replicas: 2 } },
    { template: 'c', values: 'replicas: 2' },
  ];
  expect(faults(ManagedCluster, { services, beachHeadServices: [{ serviceTemplate: 'd' }] })).toEqual([]);
});

test('names every missing, unknown and mistyped field by its path', () => {
  expect(faults(ManagedCluster, { services: [{ tempalte: 'a', disable: 'no' }] })).toEqual([
    'spec.services[0].template is required',
    'spec.services[0].tempalte is not a known field',
    'spec.services[0].disable must be true or false',
  ]);
});

test('lists the values of a choice', () => {
  expect(faults(ServiceTemplate, { helm: { chartRef: { kind: 'Chart', name: 'a' } } })).toEqual([
    'spec.helm.chartRef.kind must be one of HelmChart, OCIRepository',
  ]);
});

test("evaluates the CRD's rules", () => {
  expect(faults(ServiceTemplate, { helm: { chartName: 'a' } })).toEqual([]);
  const resources = { localSourceRef: { kind: 'ConfigMap', name: 'a' } };
  expect(faults(ServiceTemplate, { resources })).toEqual([]);
  for (const spec of [{}, { helm: { chartName: 'a' }, resources }, { resources, kustomize: resources }]) {
    expect(faults(ServiceTemplate, spec)).toEqual([expect.stringContaining('spec is not valid: set exactly one of')]);
  }
  expect(faults(ServiceTemplate, { helm: { chartName: 'a', chartRef: { kind: 'HelmChart', name: 'a' } } })).toEqual([
    'spec.helm is not valid: set exactly one of chartName, chartSpec and chartRef',
  ]);
});

test('drops nulls and fills in defaults, but leaves values as they are', () => {
  const spec = { servicesPriority: null, services: [{ template: 'a', name: null, values: { gone: null } }] };
  expect(withDefaults(ManagedCluster, { spec }).spec).toEqual({
    servicesPriority: 100,
    stopOnConflict: false,
    syncMode: 'Continuous',
    services: [{ template: 'a', values: { gone: null } }],
  });
});

test.each(definedKinds)('refuses a $kind whose spec is no object', (kind) => {
  expect(faults(kind, 'text')).toEqual(['spec must be a map of fields']);
});
