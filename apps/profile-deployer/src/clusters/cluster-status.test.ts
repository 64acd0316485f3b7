import { retry, STATE_ANNOTATION } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { outageOf } from './cluster-status.ts';

const cluster = { kind: 'Cluster', metadata: { name: 'dev', uid: 'one' } };
const down = { reachable: false, failures: 1, failure: retry('ClusterUnreachable', 'no answer') };
const summary = (state, uid = 'one') => ({
  kind: 'ClusterSummary',
  metadata: {
    annotations: { 'beachhead.dev/cluster-uid': uid, [STATE_ANNOTATION]: JSON.stringify({ conditions: [], ...state }) },
  },
});
const recorded = { details: { outage: { reason: 'ClusterUnreachable', message: 'no answer', lastSeen: 'recorded' } } };
const ready = { conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: 'ready' }] };

test.each([
  ['what this process saw', [summary(recorded)], { reachability: down, lastSeen: 'seen' }, 'seen'],
  ['the record, after a restart', [summary(recorded)], { reachability: down }, 'recorded'],
  ['the record, before the first probe ends', [summary(recorded)], {}, 'recorded'],
  ['the last success, if it went down unobserved', [summary(ready)], { reachability: down }, 'ready'],
  ['no predecessor of the same name', [summary(recorded, 'earlier')], { reachability: down }, undefined],
])('takes the time last seen from %s', (_, summaries, sighting, lastSeen) => {
  expect(outageOf(cluster, summaries, sighting)).toEqual({ ...recorded.details.outage, lastSeen });
});
