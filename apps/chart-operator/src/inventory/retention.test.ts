import { expect, test } from '@jest/globals';
import { outlivesChart } from './inventory.ts';

const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
const MAP = { apiVersion: 'v1', kind: 'ConfigMap' };

test.each<[typeof MAP, Record<string, string>, boolean]>([
  [MAP, {}, false],
  [MAP, { 'app.siji.io/keep': '' }, true],
  [MAP, { 'helm.sh/resource-policy': ' Keep' }, true],
  [MAP, { 'helm.sh/resource-policy': 'delete' }, false],
  [CRD, {}, true],
  [CRD, { 'app.siji.io/force-crd-delete': 'anything' }, false],
  [CRD, { 'app.siji.io/force-crd-delete': 'false' }, true],
  [CRD, { 'app.siji.io/force-crd-delete': 'true', 'app.siji.io/keep': 'true' }, true],
  [{ ...CRD, apiVersion: 'example.com/v1' }, {}, false],
])('%j with %j outlives its chart: %s', (type, annotations, stays) => {
  expect(outlivesChart({ ...type, metadata: { name: 'x', annotations } })).toBe(stays);
});
