import { expect, test } from '@jest/globals';
import { templateCopy } from './template-copy.ts';

const chain = { kind: 'ServiceTemplateChain', metadata: { namespace: 'team', name: 'dns' } };
const sharing = { repository: 'default', systemNamespace: 'system', isShared: (name) => name === 'open' };
const chartSpec = { chart: 'dns', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'default' } };
const ref = (name, namespace) => ({ chartRef: { kind: 'HelmChart', name, namespace } });

test.each([
  ['a chartName as its shared chart', { chartName: 'dns' }, true, ref(expect.stringMatching(/^dns-/), 'system')],
  ['a shared chart', ref('open'), false, ref('open', 'system')],
  ['a chartSpec of the default repository', { chartSpec }, false, { chartName: 'dns', chartVersion: '1.0.0' }],
  ['no chart that is not shared', ref('closed'), false, undefined],
  ["no chartSpec that the tenant's repository would answer", { chartSpec }, true, undefined],
  ['no chartSpec with values files', { chartSpec: { ...chartSpec, valuesFiles: ['a'] } }, false, undefined],
  ['no chartSpec of another source', { chartSpec: { ...chartSpec, sourceRef: { name: 'own' } } }, false, undefined],
])('copies %s', (_, helm, shadowed, copied) => {
  const original = { metadata: { namespace: 'system', name: 'dns' }, spec: { helm, k8sConstraint: '>=1.30' } };
  expect(templateCopy(original, chain, { ...sharing, shadowed })?.spec).toEqual(
    copied && { helm: copied, k8sConstraint: '>=1.30' },
  );
});
