import { ChartError, chooseVersion } from '@beachhead/charts';
import { intentOf } from '../intent/profile-intent.ts';
import { specOf, type AnyProfile } from '../profile/profile-spec.ts';
import type { Step } from './profile-steps.ts';

/** What a cluster's records say of one release. Every field is undefined if the release does not exist. */
export interface LiveRelease {
  owner?: string;
  /** The owner that the release was handed over to, until that owner has made a revision. */
  heir?: string;
  /** The registration of the cluster that made its latest revision. */
  registration?: string;
  revision?: number;
  chartVersion?: string;
  /** The digest of the request that it was deployed from. */
  request?: string;
}

/** `TakeOver` gives a release another owner and no new revision. */
export type ReleaseChange = 'Install' | 'Upgrade' | 'TakeOver' | 'Remove';

/** What a step would do to a release, were nothing to hold it back. Undefined if the release is as the step wants. */
export function changeOf(profile: AnyProfile, { action, chart }: Step, live: LiveRelease): ReleaseChange | undefined {
  const { owner } = intentOf(profile);
  if (action === 'Leave') return undefined;
  if (action === 'Remove') {
    const present = live.revision !== undefined || live.owner !== undefined;
    return present && (chart || [live.owner, live.heir].includes(owner)) ? 'Remove' : undefined;
  }
  if (live.request !== undefined && live.request === chart?.request?.digest) {
    return live.owner === owner ? undefined : 'TakeOver';
  }
  if (live.revision === undefined) return 'Install';
  return specOf(profile).syncMode === 'OneTime' && live.owner === owner ? undefined : 'Upgrade';
}

/** Whether a release was made by hand, so that to change it is to adopt it. */
export function isAdopted({ revision, owner }: LiveRelease): boolean {
  return revision !== undefined && owner === undefined;
}

/** Completes "it would be …", given the chart versions. */
export function describeChange(
  change: ReleaseChange,
  from: string | undefined,
  wanted: string | undefined,
  { adopted = false, objects = false }: { adopted?: boolean; objects?: boolean } = {},
): string {
  const to = wanted || 'the newest version';
  if (change === 'Install') return objects ? 'installed' : `installed at ${to}`;
  if (change === 'Remove') return 'removed';
  if (change === 'TakeOver') return `${adopted ? 'adopted' : 'taken over'} as it is`;

  const adoption = adopted ? 'adopted and ' : '';
  if (objects) return `${adoption}upgraded to other objects or options`;
  if (from === to) return `${adoption}upgraded to other values or options, at ${to}`;
  const verb = from && wanted && isDowngrade(from, wanted) ? 'downgraded' : 'upgraded';
  return `${adoption}${verb}${from ? ` from ${from}` : ''} to ${to}`;
}

/** False if either is a range or is not a valid version. */
export function isDowngrade(from: string, to: string): boolean {
  const [, exact] = /^v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)(?:\+[\w.-]+)?$/.exec(to) ?? [];
  if (!exact) return false;
  try {
    // The second term admits prereleases.
    chooseVersion([{ version: from }], `>${exact}, >=0.0.0-0`, 'the chart');
    return true;
  } catch (error) {
    if (error instanceof ChartError) return false;
    throw error;
  }
}
