import { messageOf, pause, type KubeClient } from '@beachhead/core';
import { HubRefusal, watchHub } from '@beachhead/fleet';
import type { HubState } from '../protocol.ts';
import type { Board } from './board.ts';
import { viewOf } from './fleet-view.ts';

const AGAIN = 2000;

/**
 * Keeps the board in sync with the hub until the signal is aborted. It shows the first of `scopes` that the user may
 * read, and retries while there is none, so that the page recovers when the hub or the user's rights come back.
 */
export async function followHub(
  client: KubeClient,
  scopes: readonly (string | undefined)[],
  board: Board,
  signal: AbortSignal,
): Promise<void> {
  const stateOf = (namespace: string | undefined, state: HubState['state'], message?: string): HubState => {
    const since = state === 'Lost' ? (board.hub.since ?? new Date().toISOString()) : undefined;
    return { server: client.server, namespace, state, message, since };
  };
  for (; !signal.aborted; await pause(AGAIN, signal)) {
    for (const scope of scopes) {
      try {
        for await (const { snapshot, trouble } of watchHub({ client, scope }, signal, {
          sources: true,
          cached: true,
        })) {
          board.show(stateOf(scope, trouble ? 'Lost' : 'Live', trouble), viewOf(snapshot, scope));
        }
      } catch (error) {
        const state = error instanceof HubRefusal ? error.reason : 'Lost';
        if (state === 'Forbidden' && scope !== scopes.at(-1)) continue;
        board.show(stateOf(scope, state, messageOf(error)), undefined);
      }
      break;
    }
  }
}
