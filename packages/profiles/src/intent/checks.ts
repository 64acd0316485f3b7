import { CHECK_LISTS, refusalOf, stall } from '@beachhead/core';
import type { Check, CheckLists, DeployChecks, Failure, UninstallOptions } from '@beachhead/core';
import { parse } from '@marcbachmann/cel-js';
import { nonEmpty } from '../non-empty.ts';
import { releaseKeyOf, type ReleaseName } from '../profile/profile-annotations.ts';
import type { Feature } from '../profile/profile-entries.ts';
import { isLabel } from './labels.ts';

// A profile's checks apply to all its releases. This suffix on a check's name narrows it to a single release.
const SCOPE = / \(release ([^\s/]+\/[^\s/]+)\)$/;
const UNSUPPORTED = ['metricSource', 'metricQueries', 'jobCheck'] as const;
/** Characters of JSON. A service's checks of its removal are kept in a summary's annotation, to outlive its entry. */
const LARGEST_LIST = 16_384;

/** A service's checks as its profile lists them. */
export function scopeChecks(lists: CheckLists, release: ReleaseName, featureID: Feature = 'Helm'): CheckLists {
  const scoped = (check: Check): Check => ({
    ...check,
    featureID,
    name: `${check.name} (release ${releaseKeyOf(release)})`,
  });
  return mergeChecks([Object.fromEntries(CHECK_LISTS.map((name) => [name, lists[name]?.map(scoped)]))]);
}

export function checksScopedTo(release: ReleaseName, lists: CheckLists): CheckLists {
  const isOwn = (check: Check): boolean => scopeOf(check) === releaseKeyOf(release);
  return mergeChecks([Object.fromEntries(CHECK_LISTS.map((name) => [name, lists[name]?.filter(isOwn)]))]);
}

/** Concatenates the lists by name, and omits those that would be empty. */
export function mergeChecks(all: readonly (CheckLists | undefined)[]): CheckLists {
  const merged = CHECK_LISTS.map((name) => [name, all.flatMap((lists) => lists?.[name] ?? [])] as const);
  return Object.fromEntries(merged.filter(([, checks]) => checks.length > 0));
}

/**
 * Drops the checks whose `featureID` names another of the profile's lists. A check for a list that is empty is assigned
 * to the last list in `listed`.
 */
export function checksOfFeature(lists: CheckLists, feature: Feature, listed: readonly Feature[]): CheckLists {
  const applies = (check: Check): boolean => {
    const { featureID = 'Helm' } = check;
    return scopeOf(check) !== undefined || (listed.includes(featureID) ? featureID : listed.at(-1)) === feature;
  };
  return mergeChecks([Object.fromEntries(CHECK_LISTS.map((name) => [name, lists[name]?.filter(applies)]))]);
}

export function deployChecksOf(lists: CheckLists, release: ReleaseName): DeployChecks | undefined {
  const checks = {
    before: nonEmpty([...sharedIn(lists.preDeployChecks), ...ownIn(lists.preDeployChecks, release)]),
    own: nonEmpty(ownIn(lists.validateHealths, release)),
    shared: nonEmpty(sharedIn(lists.validateHealths)),
  };
  return Object.values(checks).some(Boolean) ? checks : undefined;
}

/** The checks around the removal of one release, or with no release those around the removal of a whole profile. */
export function removalChecksOf(lists: CheckLists, release?: ReleaseName): UninstallOptions {
  const pick = (checks?: Check[]): Check[] | undefined => nonEmpty(release ? ownIn(checks, release) : sharedIn(checks));
  const [checksBefore, checksAfter] = [pick(lists.preDeleteChecks), pick(lists.postDeleteChecks)];
  return { ...(checksBefore && { checksBefore }), ...(checksAfter && { checksAfter }) };
}

/** Validates checks, since one that cannot be run must not be skipped. `parent` is the field that holds the lists. */
export function checksFailureOf(
  lists: CheckLists,
  parent: string,
  names: readonly (keyof CheckLists)[] = CHECK_LISTS,
): Failure | undefined {
  for (const name of names) {
    const checks = lists[name] ?? [];
    for (const [index, check] of checks.entries()) {
      const failure = checkFailureOf(check, `${parent}.${name}[${index}]`);
      if (failure) return failure;
    }
    if (parent !== 'spec' && JSON.stringify(checks).length > LARGEST_LIST) {
      return stall('InvalidCheck', `${parent}.${name} is longer than ${LARGEST_LIST} characters. Shorten its scripts.`);
    }
  }
  return undefined;
}

function checkFailureOf(check: Check, field: string): Failure | undefined {
  const { version, kind, labelFilters = [], evaluateCEL = [] } = check;
  const refused = UNSUPPORTED.filter((name) => Object.keys(check[name] ?? {}).length > 0);
  if (refused.length > 0) return refusalOf(refused.map((name) => `${field}.${name}`));
  const invalid = (message: string): Failure => stall('InvalidCheck', `${field}${message}`);
  if (!version || !kind)
    return invalid(' names no objects. Give it a version and a kind, and a group if they have one.');
  // No cluster would serve such a kind, and the check would pass without having looked at anything.
  if (!/^v\d/.test(version) || version.includes('/')) {
    return invalid(`.version is "${version}". Write one such as v1, and put the group in group.`);
  }
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind))
    return invalid(`.kind is "${kind}". Write it as in a manifest, such as Deployment.`);
  const filter = labelFilters.findIndex(({ key, value }) => !isLabel(key, value));
  if (filter >= 0) return invalid(`.labelFilters[${filter}] names no label. Use letters, digits, "-", "_" and ".".`);
  for (const [index, { rule }] of evaluateCEL.entries()) {
    try {
      parse(rule);
    } catch (error) {
      const cause = (error as Error).message.split('\n')[0]?.replace(/\.$/, '');
      return invalid(`.evaluateCEL[${index}].rule is no CEL: ${cause}. Correct it.`);
    }
  }
  return undefined;
}

function scopeOf({ name }: Check): string | undefined {
  return SCOPE.exec(name ?? '')?.[1];
}

function sharedIn(checks: readonly Check[] = []): Check[] {
  return checks.filter((check) => !scopeOf(check));
}

function ownIn(checks: readonly Check[] | undefined, release: ReleaseName): Check[] {
  const own = checks?.filter((check) => scopeOf(check) === releaseKeyOf(release)) ?? [];
  return own.map((check) => ({ ...check, name: check.name.replace(SCOPE, '') }));
}
