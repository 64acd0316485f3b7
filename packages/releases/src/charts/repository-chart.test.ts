import { expect, test } from '@jest/globals';
import { repositoryChart } from './repository-chart.ts';

// An entry that names no Secret reads nothing from the hub.
const originOf = (repositoryURL, version, confinement = 'team') =>
  repositoryChart(undefined, {}, { repositoryURL, name: 'web', version }, { clusterNamespace: 'team', confinement });

test.each([
  ['oci://a.test/charts', '1.2.3', 60],
  ['oci://a.test/charts', '1.2', 1],
  ['https://a.test/charts', '1.2.3', 1],
])('uses one pull from %s of version %s for %i minutes, in one namespace only', async (url, version, minutes) => {
  const [own, other] = await Promise.all([originOf(url, version), originOf(url, version, 'other')]);
  expect(own.lifetime).toBe(minutes * 60_000);
  expect(own.grant).not.toBe(other.grant);
});
