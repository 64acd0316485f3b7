import type { AnyObject } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { canDegrade, isInert, judgeObject } from './object-health.ts';

const now = Date.parse('2030-01-01T00:01:00Z');
const is = (type: string, status = 'True', reason?: string) => ({ type, status, reason });
const make =
  (apiVersion: string, kind: string, usual = {}) =>
  (status = {}, spec = {}, metadata = {}): AnyObject => ({
    ...{ apiVersion, kind, spec, status: { ...usual, ...status } },
    metadata: { name: 'a', generation: 2, ...metadata },
  });
const one = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
const deployment = make('apps/v1', 'Deployment', { ...one, conditions: [is('Available')] });
const statefulSet = make('apps/v1', 'StatefulSet', { ...one, currentReplicas: 1 });
const replicaSet = make('apps/v1', 'ReplicaSet', { ...one, fullyLabeledReplicas: 1 });
const daemonSet = make('apps/v1', 'DaemonSet', {
  ...{ observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1 },
  ...{ updatedNumberScheduled: 1, numberAvailable: 1, numberReady: 1 },
});
const [pod, service, claim] = [make('v1', 'Pod'), make('v1', 'Service'), make('v1', 'PersistentVolumeClaim')];
const [job, custom] = [make('batch/v1', 'Job'), make('example.test/v1', 'Deployment')];
const crd = make('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
const stuck = (reason: string) => [{ name: 'main', image: 'web:1', state: { waiting: { reason } } }];
const unschedulable = { phase: 'Pending', conditions: [is('PodScheduled', 'False', 'Unschedulable')] };
const partition = { replicas: 1, updateStrategy: { rollingUpdate: { partition: 1 } } };

test.each<[string, AnyObject]>([
  ['an available Deployment', deployment()],
  ['a paused Deployment', deployment({ replicas: 0 }, { paused: true })],
  ['a ready StatefulSet', statefulSet()],
  [
    'a StatefulSet updated by hand',
    statefulSet({ currentReplicas: 0, updateRevision: 'b' }, { updateStrategy: { type: 'OnDelete' } }),
  ],
  ['a DaemonSet updated by hand', daemonSet({ updatedNumberScheduled: 0 }, { updateStrategy: { type: 'OnDelete' } })],
  [
    'a suspended custom object',
    custom({ observedGeneration: -1, conditions: [is('Ready', 'False')] }, { suspend: true }),
  ],
  ['a StatefulSet updated down to its partition', statefulSet({ updatedReplicas: 0, updateRevision: 'b' }, partition)],
  ['a ready DaemonSet', daemonSet()],
  ['a ready ReplicaSet', replicaSet()],
  ['a ready Pod', pod({ phase: 'Running', conditions: [is('Ready')] })],
  ['a Pod that has ended', pod({ phase: 'Failed' })],
  ['a started Job', job({ startTime: 'now' })],
  ['a suspended Job', job({ conditions: [is('Suspended')] })],
  ['a load balancer without an external address', service({}, { type: 'LoadBalancer', clusterIP: '10.0.0.1' })],
  ['a bound claim', claim({ phase: 'Bound' })],
  ['an established CRD', crd({ conditions: [is('Established')] })],
  ['a budget that allows no disruption', make('policy/v1', 'PodDisruptionBudget')({ disruptionsAllowed: 0 })],
  ['a CronJob', make('batch/v1', 'CronJob')()],
  ['a custom object with odd conditions', custom({ conditions: 'none' })],
])('%s is healthy', (_, object) => {
  expect(judgeObject(object, { now })).toBeUndefined();
});

test.each<[string, boolean, AnyObject]>([
  ['it is being deleted', false, custom({}, {}, { deletionTimestamp: 'now' })],
  ['its controller has not seen the latest change', false, deployment({ observedGeneration: 1 })],
  ['Busy', false, custom({ conditions: [is('Reconciling', 'True', 'Busy'), is('Ready')] })],
  ['Broken', true, custom({ conditions: [is('Stalled', 'True', 'Broken')] })],
  ['Ready is Unknown', false, custom({ conditions: [is('Ready', 'Unknown')] })],
  ['1 of 2 Pods created', false, deployment({}, { replicas: 2 })],
  ['0 of 1 Pods updated', false, deployment({ updatedReplicas: 0 })],
  ['0 of 1 Pods available', false, deployment({ availableReplicas: 0 })],
  ['2 Pods run where 1 should', false, deployment({ replicas: 2 })],
  ['its new ReplicaSet is not available', false, deployment({}, { progressDeadlineSeconds: 600 })],
  ['it is not Available', false, deployment({ conditions: [] })],
  [
    'ProgressDeadlineExceeded',
    true,
    deployment({ conditions: [is('Progressing', 'False', 'ProgressDeadlineExceeded')] }),
  ],
  ['0 of 1 Pods ready', false, statefulSet({ readyReplicas: 0 })],
  ['0 of 1 Pods current', false, statefulSet({ currentReplicas: 0 })],
  ['its update is still rolling out', false, statefulSet({ updateRevision: 'b' })],
  ['its controller has not seen it yet', false, daemonSet({ observedGeneration: undefined })],
  ['0 of 1 Pods ready', false, daemonSet({ numberReady: 0 })],
  ['FailedCreate', false, replicaSet({ conditions: [is('ReplicaFailure', 'True', 'FailedCreate')] })],
  ['0 of 1 Pods labelled', false, replicaSet({ fullyLabeledReplicas: 0 })],
  [
    'container main is in CrashLoopBackOff',
    true,
    pod({ phase: 'Running', containerStatuses: stuck('CrashLoopBackOff') }),
  ],
  ['container main is in ErrImagePull (web:1)', false, pod({ initContainerStatuses: stuck('ErrImagePull') })],
  ['it is Pending', false, pod({ phase: 'Pending', containerStatuses: stuck('ContainerCreating') })],
  ['Unschedulable', false, pod(unschedulable, {}, { creationTimestamp: '2030-01-01T00:00:50Z' })],
  ['Unschedulable', true, pod(unschedulable, {}, { creationTimestamp: '2030-01-01T00:00:00Z' })],
  ['it has not started', false, job()],
  ['BackoffLimitExceeded', true, job({ conditions: [is('Failed', 'True', 'BackoffLimitExceeded')] })],
  ['it has no cluster IP', false, service({}, { type: 'LoadBalancer' })],
  ['it is Lost, not Bound', false, claim({ phase: 'Lost' })],
  ['it is not established', false, crd({ conditions: [is('Established', 'False', 'Installing')] })],
  ['KindConflict', true, crd({ conditions: [is('NamesAccepted', 'False', 'KindConflict')] })],
])('says "%s", with failed: %s', (why, failed, object) => {
  expect(judgeObject(object, { now })).toEqual({ why, failed });
});

test('waits for a Job to complete only on request', () => {
  expect(judgeObject(job({ startTime: 'now' }), { now, waitForJobs: true })?.why).toBe('it has not completed');
  expect(judgeObject(job({ conditions: [is('Complete')] }), { now, waitForJobs: true })).toBeUndefined();
});

test.each([
  ['v1', 'ConfigMap', true],
  ['v1', 'ServiceAccount', true],
  ['rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', true],
  ['v1', 'Service', false],
  ['v1', 'Namespace', false],
  ['example.com/v1', 'Secret', false],
  ['example.com/v1', 'Role', false],
])('%s %s is inert: %s', (apiVersion, kind, expected) => {
  expect(isInert(make(apiVersion, kind)())).toBe(expected);
});

test('waits for no Job that is suspended', () => {
  expect(judgeObject(job({}, { suspend: true }), { now, waitForJobs: true })).toBeUndefined();
});

test.each([
  statefulSet({ readyReplicas: 0 }, { updateStrategy: { type: 'OnDelete' } }),
  daemonSet({ numberReady: 0 }, { updateStrategy: { type: 'OnDelete' } }),
  deployment({ readyReplicas: 0 }, { paused: true }),
])('a $kind that does not roll out by itself still needs its Pods', (object) => {
  expect(judgeObject(object, { now })?.why).toBe('0 of 1 Pods ready');
});

test.each([
  ['apps/v1', 'DaemonSet', true],
  ['batch/v1', 'Job', true],
  ['v1', 'PersistentVolumeClaim', true],
  ['cert-manager.io/v1', 'Certificate', true],
  ['gateway.networking.k8s.io/v1', 'Gateway', true],
  ['cluster.x-k8s.io/v1beta1', 'Cluster', true],
  ['v1', 'Service', false],
  ['batch/v1', 'CronJob', false],
  ['networking.k8s.io/v1', 'Ingress', false],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition', false],
])('whether a %s %s is watched once it is healthy: %s', (apiVersion, kind, expected) => {
  expect(canDegrade(make(apiVersion, kind)())).toBe(expected);
});
