import { expect, test } from '@jest/globals';
import { controlPlaneWaitOf, deniesControlPlane, pauseOf } from './cluster-api.ts';

const metadata = { namespace: 'team', name: 'dev' };
const cluster = (more) => ({ kind: 'Cluster', metadata, ...more });
const conditions = (status) => [{ type: 'ControlPlaneInitialized', status }];
const summary = (release) => {
  const state = { digest: '', conditions: [], details: { profile: '', releases: [{ releaseName: 'a', ...release }] } };
  return { metadata: { ...metadata, annotations: { 'beachhead.dev/status': JSON.stringify(state) } }, spec: {} };
};

test.each([
  ['no status', undefined, false],
  ['only a phase', { phase: 'Provisioning' }, true],
  ["v1beta1's flag", { phase: 'Provisioned', controlPlaneReady: false }, true],
  ["v1beta2's flag", { initialization: { controlPlaneInitialized: false } }, true],
  ['a condition that is False', { conditions: conditions('False') }, true],
  ['a condition that is Unknown', { conditions: conditions('Unknown') }, true],
])('waits for a cluster with %s, until it has run a release', (_, status, denied) => {
  const waiting = cluster({ status });
  expect(controlPlaneWaitOf(waiting, [summary({ state: 'Progressing' })])).toMatchObject({
    progressing: true,
    message: expect.stringContaining('waiting for the control plane of Cluster team/dev'),
  });
  expect(deniesControlPlane(waiting)).toBe(denied);
  expect(controlPlaneWaitOf(waiting, [summary({ state: 'Unreachable', revision: 1 })])).toBeUndefined();
});

test.each([
  { controlPlaneReady: true },
  { controlPlaneReady: false, conditions: conditions('True') },
  { phase: 'Provisioning', initialization: { controlPlaneInitialized: true } },
])('does not wait for a cluster with the status %j', (status) => {
  expect(controlPlaneWaitOf(cluster({ status }))).toBeUndefined();
});

test.each([
  [{ spec: { paused: true } }, 'Remove its spec.paused'],
  [{ metadata: { ...metadata, annotations: { 'cluster.x-k8s.io/paused': '' } } }, 'annotation cluster.x-k8s.io/paused'],
])('names what pauses %j', (more, fix) => {
  expect(pauseOf(cluster(more))?.message).toContain(fix);
  expect(pauseOf(cluster({ spec: { paused: false } }))).toBeUndefined();
});
