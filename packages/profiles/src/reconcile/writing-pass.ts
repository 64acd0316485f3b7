import type { Hub, KubeClient } from '@beachhead/core';

// The functions of this folder are the controllers' own. `beachhead plan` calls them too, on a copy of the hub.

export type ReadingHub = Pick<Hub, 'get' | 'list' | 'find'>;

export interface WritingHub extends ReadingHub, Pick<Hub, 'load' | 'serves' | 'apply' | 'patch' | 'delete'> {
  readonly client: Pick<KubeClient, 'get'>;
}

/** The part of a `Pass` that these functions need. */
export interface WritingPass {
  readonly hub: WritingHub;
  readonly signal: AbortSignal;
}
