import { KubeClient, listen, loadKubeconfig, messageOf } from '@beachhead/core';
import { inert } from '@beachhead/fleet';
import { dialPatiently } from '@beachhead/network';
import { getRequestListener } from '@hono/node-server';
import { Command, InvalidArgumentError } from 'commander';
import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { Board } from './board/board.ts';
import { followHub } from './board/follow-hub.ts';
import { routesOf } from './server/routes.ts';

interface Flags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  port: number;
  helm: string;
}

const LOOPBACK = '127.0.0.1';

const flags = new Command('beachhead-dashboard')
  .description('Shows the fleet in a browser, with your own rights. "beachhead dashboard" runs this.')
  .version(process.env.BEACHHEAD_VERSION ?? 'unknown')
  .option('--kubeconfig <file>', "the hub's kubeconfig; else KUBECONFIG, else ~/.kube/config")
  .option('--context <name>', 'the kubeconfig context to use')
  .option('-n, --namespace <name>', "only this namespace; else all, or the context's if you may not read all")
  .option('--port <number>', 'the port on 127.0.0.1; 0 takes a free one', portOf, 0)
  .option('--helm <path>', 'the helm that evaluates templates in values', 'helm')
  .parse()
  .opts<Flags>();

dialPatiently();
try {
  await serve(flags);
} catch (error) {
  console.error(`error: ${inert(messageOf(error))}`);
  process.exitCode = 1;
}

async function serve({ namespace, port, helm, ...choice }: Flags): Promise<void> {
  const connection = await loadKubeconfig(choice);
  // A login plugin may wait for the user, for longer than a request may take.
  await connection.endpoint();
  const client = new KubeClient(connection, { fieldManager: 'beachhead-dashboard' });
  const board = new Board({ server: client.server, namespace, state: 'Reading' });
  const token = randomBytes(24).toString('base64url');
  const answer = getRequestListener(routesOf({ client, board, token, helm }).fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void answer(request, response));
  const stopped = new AbortController();
  setMaxListeners(0, stopped.signal);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => stopped.abort());

  // A browser sends the part after # to no server, and puts it in no Referer.
  const url = `http://${LOOPBACK}:${await listen(server, { host: LOOPBACK, port }, '--port')}/#token=${token}`;
  console.log(`The dashboard of ${client.server} is at\n\n  ${url}\n`);
  console.log('Whoever has this address on this machine has your rights on the fleet. Ctrl-C stops it.');
  await followHub(client, namespace ? [namespace] : [undefined, client.namespace ?? 'default'], board, stopped.signal);
  server.close();
  server.closeAllConnections();
  client.close();
}

function portOf(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}
