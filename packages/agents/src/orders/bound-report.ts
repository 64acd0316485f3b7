import { clip, isRecord, RELEASE_PHASES, REPORT_LIMITS } from '@beachhead/core';
import type { OrderReport, ReportedEvent, ReportedFailure, ReportedHealth, ReportedRelease } from '@beachhead/core';

const REMEDIES = ['retry', 'wait', 'stall'] as const;
/** The most characters that the messages of all releases may take together. */
const ALL_MESSAGES = 20_000;
const EVENT_MESSAGE = 500;
const HOLD_REASON = 300;
const UNEXPLAINED = 'the agent gave no cause. Read its log.';

/**
 * Turns any value into a well-formed report of bounded size. The agent calls this before it sends a report, and the hub
 * calls it again on reading one, since it trusts neither the agent nor the CRD's validation.
 */
export function boundReport(status: unknown): OrderReport {
  const report = fieldsOf(status);
  const releases = listOf(report.releases).slice(0, REPORT_LIMITS.releases).map(fieldsOf).filter(isAnswer);
  const messages =
    releases.filter((one) => one.state === 'Failed' || textOf(one.obstacle, 10)).length +
    releases.filter(({ health }) => fieldsOf(health).message).length +
    releases.filter(({ drift }) => isRecord(drift)).length;
  const share = Math.min(REPORT_LIMITS.message, Math.floor(ALL_MESSAGES / messages));
  const parcels = listOf(report.parcels).slice(0, 2 * REPORT_LIMITS.releases);
  return {
    observedGeneration: countOf(report.observedGeneration),
    agentVersion: wordOf(report.agentVersion),
    kubernetesVersion: wordOf(report.kubernetesVersion),
    watchesHealth: report.watchesHealth === true || undefined,
    clusterUid: wordOf(report.clusterUid),
    unreachable: isRecord(report.unreachable) ? boundedFailureOf(report.unreachable, REPORT_LIMITS.message) : undefined,
    failure: isRecord(report.failure) ? boundedFailureOf(report.failure, REPORT_LIMITS.message) : undefined,
    hold: typeof report.hold === 'string' ? (textOf(report.hold, HOLD_REASON) ?? 'no reason given') : undefined,
    stopped: report.stopped === true || undefined,
    parcels: parcels.flatMap((digest) => (typeof digest === 'string' && /^sha256:\w{64}$/.test(digest) ? digest : [])),
    releases: releases.map((release) => releaseOf(release, share)),
    events: listOf(report.events).slice(-REPORT_LIMITS.events).map(fieldsOf).flatMap(eventOf),
  };
}

type Fields = Record<string, unknown>;
type Answer = Fields & Pick<ReportedRelease, 'release' | 'id' | 'state'>;

function isAnswer(fields: Fields): fields is Answer {
  return Boolean(wordOf(fields.release) && wordOf(fields.id)) && RELEASE_PHASES.some((state) => state === fields.state);
}

function releaseOf(answer: Answer, limit: number): ReportedRelease {
  const { release, id, state, failure, obstacle, seen, returned, health, drift } = answer;
  return {
    release,
    id,
    state,
    failure: state === 'Failed' ? boundedFailureOf(fieldsOf(failure), limit) : undefined,
    obstacle: state === 'Failed' ? undefined : textOf(obstacle, limit),
    seen: isRecord(seen) ? seenOf(seen) : undefined,
    returned: returned === true || undefined,
    health: isRecord(health) ? healthOf(health, limit) : undefined,
    ...(isRecord(drift) && { drift: driftOf(drift, limit) }),
  };
}

function seenOf(seen: Fields): ReportedRelease['seen'] {
  const former = fieldsOf(seen.former);
  const replaced = countOf(former.revision);
  return {
    owner: wordOf(seen.owner),
    revision: countOf(seen.revision),
    chartVersion: wordOf(seen.chartVersion),
    request: wordOf(seen.request),
    record: wordOf(seen.record),
    former: replaced === undefined ? undefined : { revision: replaced, chartVersion: wordOf(former.chartVersion) },
    registration: wordOf(seen.registration),
    unmatched: wordOf(seen.unmatched),
  };
}

function driftOf({ reason, message }: Fields, limit: number): ReportedRelease['drift'] {
  return {
    reason: reason === 'DriftContested' ? reason : 'DriftNotRepaired',
    message: textOf(message, limit) ?? UNEXPLAINED,
  };
}

function healthOf({ state, message, failed, relapses }: Fields, limit: number): ReportedHealth {
  return {
    state: state === 'Healthy' || state === 'Degraded' ? state : 'Unknown',
    message: textOf(message, limit),
    failed: failed === true || undefined,
    relapses: countOf(relapses),
  };
}

function eventOf(event: Fields): ReportedEvent[] {
  const [id, release, message] = [wordOf(event.id), wordOf(event.release), textOf(event.message, EVENT_MESSAGE)];
  if (!id || !release || !message) return [];
  return [{ id, release, type: event.type === 'Normal' ? 'Normal' : 'Warning', reason: reasonOf(event), message }];
}

function boundedFailureOf(failure: Fields, limit: number): ReportedFailure {
  return {
    remedy: REMEDIES.find((remedy) => remedy === failure.remedy) ?? 'retry',
    reason: reasonOf(failure),
    message: textOf(failure.message, limit) ?? UNEXPLAINED,
  };
}

// The reason goes into a condition, and the API server refuses a status with a malformed one.
function reasonOf({ reason }: Fields): string {
  return typeof reason === 'string' && /^[A-Z][A-Za-z0-9]{0,63}$/.test(reason) ? reason : 'Failed';
}

// The text ends up on terminals, which act on control characters.
function textOf(text: unknown, limit: number): string | undefined {
  if (typeof text !== 'string') return undefined;
  return clip(text.replace(/[\p{Cc}\p{Cf}]+/gu, ' ').trim(), limit).toWellFormed() || undefined;
}

function wordOf(word: unknown): string | undefined {
  return typeof word === 'string' && word.length <= REPORT_LIMITS.word && /^[\w.+/:-]+$/.test(word) ? word : undefined;
}

function countOf(count: unknown): number | undefined {
  return typeof count === 'number' && Number.isInteger(count) && count > 0 && count < 2 ** 31 ? count : undefined;
}

function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
