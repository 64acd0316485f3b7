import { Pod } from '@beachhead/core';
import { randomBytes } from 'node:crypto';
import { eventually, SYSTEM_NAMESPACE, type TestCluster } from '../harness/index.ts';
import { logOf, PATIENCE } from './pods.ts';

// Each URL is asked in two loops: one that keeps its connection, as the apps do, and one that opens a new one each time.
const PROGRAM = `
for (const url of process.argv.slice(1)) {
  const { Agent, get } = require(url.split(':')[0]);
  for (const keepAlive of [true, false]) {
    const agent = new Agent({ keepAlive, rejectUnauthorized: false });
    const ask = () => get(url, { agent, timeout: 60000 }, (reply) => reply.resume().on('close', () => end(reply.complete && reply.statusCode)))
      .on('timeout', function () { this.destroy(new Error('silence')); })
      .on('error', function ({ message }) { end([message, this.reusedSocket ? 'kept' : 'new', new Date().toISOString()].join()); });
    const end = (outcome) => { console.log(outcome, url); setTimeout(ask, 250); };
    ask();
  }
}`;

/** A Pod that keeps calling Services, through the node's own routing, as the apps' clients would. */
export interface Caller {
  /** Waits until it has made some more calls, and gives how often each `STATUS URL` or `ERROR URL` has come so far. */
  outcomes(): Promise<Record<string, number>>;
  stop(): Promise<unknown>;
}

/** `image` is any that has Node. */
export async function startCaller(cluster: TestCluster, image: string, urls: string[]): Promise<Caller> {
  const name = { namespace: SYSTEM_NAMESPACE, name: `caller-${randomBytes(3).toString('hex')}` };
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  await cluster.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    // source-fetcher's NetworkPolicy admits this label. With no port named "metrics", it joins no Service.
    metadata: { ...name, labels: { 'app.kubernetes.io/name': 'beachhead-template-resolver' } },
    spec: {
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 1,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [{ name: 'caller', image, command: ['node', '--eval', PROGRAM, ...urls], securityContext }],
    },
  });
  let seen = 0;
  const outcomes = async (): Promise<Record<string, number>> => {
    const enough = seen + 10 * urls.length;
    const lines = await eventually(async () => {
      const all = await logOf(cluster, name);
      return all.length >= enough && all;
    }, PATIENCE);
    seen = lines.length;
    const counts: Record<string, number> = {};
    for (const line of lines) counts[line] = (counts[line] ?? 0) + 1;
    return counts;
  };
  await outcomes();
  return {
    outcomes: () => outcomes().then(outcomes),
    stop: () => cluster.client.delete(Pod, name),
  };
}
