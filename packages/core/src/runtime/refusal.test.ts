import { expect, test } from '@jest/globals';
import { definedKinds } from '../kinds/defined-kinds.ts';
import { refusalOf } from './refusal.ts';

function refusablePaths(schema, path: string): string[] {
  if (schema['x-beachhead-support'] === 'unsupported') return [path];
  if (schema.items) return refusablePaths(schema.items, `${path}[0]`);
  return Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => refusablePaths(inner, `${path}.${name}`));
}

test('offers another way for every field that is refused', () => {
  const paths = definedKinds.flatMap(({ definition }) => refusablePaths(definition.spec, 'spec'));
  expect(paths.length).toBeGreaterThan(30);
  const fields = [
    ...paths,
    'spec.policyRefs[0].deploymentType Local',
    'spec.helm.chartRef.kind ExternalArtifact',
    'the annotation projectsveltos.io/subresources',
  ];
  const bare = [...fields, ...fields.map((field) => `${field} of SveltosCluster a/b`)]
    .map((field) => refusalOf([field]).message)
    .filter((message) => message.endsWith('to go on.'));
  expect(bare).toEqual([]);
});
