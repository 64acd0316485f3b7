import { expect, test } from '@jest/globals';
import { parseManifests } from '../manifests/parse-manifests.ts';
import { checkManifests } from './check-manifests.ts';

test.each([
  ['{type: oci, url: "oci://site.example/charts"}', []],
  ['{url: "https://site.example/charts"}', [expect.stringContaining('only a registry can be a mirror')]],
])('judges a mirror with the spec %s', (spec, expected) => {
  const text = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: site, annotations: {beachhead.dev/mirror-for: "*"}}
spec: ${spec}`;
  const { problems } = checkManifests(parseManifests(Buffer.from(text), 'f'));
  expect(problems.map(({ message }) => message)).toEqual(expected);
});
