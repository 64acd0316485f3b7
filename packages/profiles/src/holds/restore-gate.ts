import { isRecord, titleOf, progressing, wait } from '@beachhead/core';
import { intentOf } from '../intent/profile-intent.ts';
import type { ChartIntent } from '../intent/release-request.ts';
import type { ProfilePlan, Step } from '../plan/profile-steps.ts';
import { commandFor, declarationOf, retryTokenOf } from '../profile/controls.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import { plannedHold, type ReleaseStatus } from '../steps/release-step.ts';
import { detailsIn, noteIn } from '../summary/release-report.ts';

const CHECKING_RELEASE = plannedHold('Restore', progressing('looking whether it runs already'));

/**
 * A hub that has just been restored cannot tell a deleted optional source from one that is not restored yet. So a
 * missing optional source causes no upgrade, until a new or restored summary has seen the release match its request.
 */
export function gateRestore(plan: ProfilePlan, statusOf: (key: string) => ReleaseStatus): ProfilePlan {
  const { profile, summary } = plan;
  const noted = noteIn(summary, 'restore');
  const retry = retryTokenOf(profile);
  const isNew = !summary || detailsIn(summary).uid !== summary.metadata.uid;
  const open = isRecord(noted) && noted.retry === retry && Array.isArray(noted.releases) ? noted.releases : [];

  const releases: string[] = [];
  const steps = plan.steps.map((step): Step => {
    const key = releaseKeyOf(step);
    const { request, lacking } = step.chart ?? {};
    if (!step.chart || (!isNew && !open.includes(key)) || (request && !lacking)) return step;
    if (!request && !hasOptionalSources(step.chart, profile)) return step;
    const { seen } = statusOf(key);
    const ours = seen?.revision !== undefined && seen.owner === intentOf(profile).owner;
    if (request && seen && (!ours || seen.request === request.digest)) return step;
    releases.push(key);
    if (step.action !== 'Deploy' || step.hold) return step;
    const message =
      `it is left as it is, since it may have been deployed with the optional ${lacking}, which the hub lacks, as ` +
      `during a restore of ${titleOf(declarationOf(profile))}. Create that, or run ${commandFor('retry', profile)} to go on without it.`;
    return { ...step, hold: seen ? plannedHold('Restore', wait('ValuesSourceNotFound', message)) : CHECKING_RELEASE };
  });
  return releases.length > 0 ? { ...plan, steps, notes: { ...plan.notes, restore: { retry, releases } } } : plan;
}

function hasOptionalSources({ entry, objects, settings }: ChartIntent, { spec }: AnyProfile): boolean {
  const layers = [entry, objects?.ref, settings, ...(settings?.overrides ?? [])];
  const sources = [...layers.flatMap((layer) => layer?.valuesFrom ?? []), ...(spec?.patchesFrom ?? [])];
  return [...sources, ...(spec?.templateResourceRefs ?? [])].some(({ optional }) => optional);
}
