import { isRecord, matchesSelector, parseDuration, stall, type Failure, type LabelSelector } from '@beachhead/core';
import { messageOf } from '@beachhead/core';
import { jsonIn } from './profile-annotations.ts';
import type { AnyProfile } from './profile-spec.ts';

export const POLICY_ANNOTATION = 'beachhead.dev/rollout';
const MOST_STAGES = 20;

/** The name of the stage of the clusters that no other selects. */
export const LAST_STAGE = 'the rest';

/** How a change of a profile reaches its clusters. */
export interface RolloutPolicy {
  /** How many clusters may be changing at once: a number, or a percentage such as `25%` of all. 0 is no limit. */
  maxUpdate?: number | string;
  /** A cluster is in the first stage that selects it. Those that none selects go last. */
  stages?: readonly RolloutStage[];
  /** A Go duration: how long to wait after each stage that has no `soak` of its own. */
  soak?: string;
  /** The default for stages that set no `maxFailures`. */
  maxFailures?: number | string;
  /** Whether a failure returns the clusters that were already changed to what they ran before. */
  rollbackOnFailure?: boolean;
}

export interface RolloutStage {
  name: string;
  /** If unset or empty, the stage takes all remaining clusters. */
  clusterSelector?: LabelSelector;
  /** Overrides the policy's. A percentage is of the stage's clusters. */
  maxUpdate?: number | string;
  soak?: string;
  /** How many of its clusters may fail without halting the rollout: a number, or a percentage, rounded down. */
  maxFailures?: number | string;
  /** Later stages go on even if this one has no cluster, or none that has passed. */
  optional?: boolean;
  /** The stage begins only when a person approves it. */
  approval?: boolean;
}

/** The annotation that hands a policy to the deployer, or none if there is no policy. */
export function rolloutAnnotations(policy: RolloutPolicy | undefined): Record<string, string> {
  return policy ? { [POLICY_ANNOTATION]: JSON.stringify(policy) } : {};
}

/** Whether a profile's policy comes in the annotation, rather than in `spec.maxUpdate` alone. */
export function hasRolloutAnnotation({ metadata }: AnyProfile): boolean {
  return metadata.annotations?.[POLICY_ANNOTATION] !== undefined;
}

const policies = new WeakMap<AnyProfile, RolloutPolicy | Failure | undefined>();

/** A policy that cannot be parsed is a failure: treating it as no policy would change every cluster at once. */
export function rolloutPolicyOf(profile: AnyProfile): RolloutPolicy | Failure | undefined {
  if (!policies.has(profile)) policies.set(profile, readPolicy(profile));
  return policies.get(profile);
}

function readPolicy(profile: AnyProfile): RolloutPolicy | Failure | undefined {
  const text = profile.metadata.annotations?.[POLICY_ANNOTATION];
  const maxUpdate = profile.spec?.maxUpdate;
  const specFault = limitFaultOf(maxUpdate, 'spec.maxUpdate');
  if (specFault) return stall('InvalidRollout', specFault);
  if (text === undefined) return Number.parseInt(String(maxUpdate)) > 0 ? { maxUpdate } : undefined;
  const policy = jsonIn(text);
  const fault = rolloutFaultOf(policy, '');
  if (fault) return stall('InvalidRollout', `annotation ${POLICY_ANNOTATION}: ${fault}`);
  return { maxUpdate, ...(policy as RolloutPolicy) };
}

/** What is wrong with a policy, and the fix. `prefix` is the path to its fields, such as `spec.rollout.`. */
export function rolloutFaultOf(policy: unknown, prefix: string): string | undefined {
  if (!isRecord(policy)) return 'it is no JSON object. Write one such as {"maxUpdate": 1}.';
  const { stages = [], rollbackOnFailure = false } = policy;
  if (typeof rollbackOnFailure !== 'boolean') return `${prefix}rollbackOnFailure is no boolean. Write true or false.`;
  if (!Array.isArray(stages) || stages.length > MOST_STAGES) {
    return `${prefix}stages is no list of up to ${MOST_STAGES} stages. Make it one.`;
  }
  return (
    unknownFieldIn(policy, ['maxUpdate', 'stages', 'soak', 'maxFailures', 'rollbackOnFailure'], prefix) ??
    paceFaultOf(policy, prefix) ??
    stages.map((stage, index) => stageFaultOf(stage, `${prefix}stages[${index}]`)).find(Boolean) ??
    twinIn(stages as RolloutStage[], prefix)
  );
}

function twinIn(stages: readonly RolloutStage[], prefix: string): string | undefined {
  const twin = [...stages.map(({ name }) => name), LAST_STAGE].find((name, index, all) => all.indexOf(name) < index);
  return twin && `${prefix}stages has a second stage named "${twin}". Rename it.`;
}

function stageFaultOf(stage: unknown, field: string): string | undefined {
  if (!isRecord(stage) || typeof stage.name !== 'string' || !/^.{1,63}$/.test(stage.name)) {
    return `${field} has no name of 1 to 63 characters. Give it one.`;
  }
  const flag = ['optional', 'approval'].find((name) => typeof (stage[name] ?? false) !== 'boolean');
  if (flag) return `${field}.${flag} is no boolean. Write true or false.`;
  return (
    unknownFieldIn(
      stage,
      ['name', 'clusterSelector', 'maxUpdate', 'soak', 'maxFailures', 'optional', 'approval'],
      `${field}.`,
    ) ??
    paceFaultOf(stage, `${field}.`) ??
    selectorFaultOf(stage.clusterSelector ?? {}, `${field}.clusterSelector`)
  );
}

function selectorFaultOf(selector: unknown, field: string): string | undefined {
  const { matchLabels = {}, matchExpressions = [] } = isRecord(selector) ? selector : {};
  const labelled = isRecord(matchLabels) && Object.values(matchLabels).every((value) => typeof value === 'string');
  if (!isRecord(selector) || !labelled || !Array.isArray(matchExpressions) || !matchExpressions.every(isRequirement)) {
    return `${field} is no label selector. Give matchLabels strings, and each of matchExpressions a key and an operator, with values for In and NotIn.`;
  }
  try {
    matchesSelector(selector, {});
  } catch (error) {
    return `${field}: ${messageOf(error)}`;
  }
  return unknownFieldIn(selector, ['matchLabels', 'matchExpressions'], `${field}.`);
}

function isRequirement(term: unknown): boolean {
  if (!isRecord(term) || typeof term.key !== 'string' || typeof term.operator !== 'string') return false;
  return !term.operator.endsWith('In') || (Array.isArray(term.values) && term.values.length > 0);
}

function paceFaultOf(
  { maxUpdate, maxFailures, soak = '0' }: Record<string, unknown>,
  prefix: string,
): string | undefined {
  if (typeof soak === 'string' && parseDuration(soak) !== undefined)
    return limitFaultOf(maxUpdate, `${prefix}maxUpdate`) ?? limitFaultOf(maxFailures, `${prefix}maxFailures`);
  return `${prefix}soak is no duration. Write one such as 30s, 10m or 1h.`;
}

function limitFaultOf(limit: unknown = 0, field: string): string | undefined {
  const plain = typeof limit === 'number' || typeof limit === 'string';
  if (plain && /^((100|\d{1,2})%|\d+)$/.test(String(limit))) return undefined;
  return `${field} is neither a count nor a percentage. Write one such as 5 or "25%".`;
}

function unknownFieldIn(object: object, known: readonly string[], prefix: string): string | undefined {
  const stranger = Object.keys(object).find((name) => !known.includes(name));
  return stranger === undefined ? undefined : `${prefix}${stranger} is not known. Use ${known.join(', ')}.`;
}
