import type { Hub } from '@beachhead/core';
import type { ReleaseExtras, ReleaseRequest } from '@beachhead/profiles';

/** A chart archive on this machine. */
export interface ChartArchive {
  path: string;
  digest: string;
  version: string;
}

export type ReleaseValues = Pick<ReleaseRequest, 'values' | 'secretPaths'> & { extras?: ReleaseExtras };

/** Where one release's chart and values come from. Neither is asked for while the release is as ordered. */
export interface ReleaseSource {
  /** When this changes, a release that is failing is tried again at once. */
  fingerprint: string;
  chart(signal: AbortSignal): Promise<ChartArchive>;
  /** Gives the values and the extras of a step that is `unrendered`. */
  values?(signal: AbortSignal): Promise<ReleaseValues>;
}

/**
 * Read access to the hub, for a release's values, chart and kubeconfig. `beachhead plan` passes a reader that includes
 * objects which are not on the hub yet.
 */
export type HubReader = Pick<Hub, 'get' | 'load' | 'client'>;
