import { types } from 'node:util';

/**
 * What happens after a failure:
 * - `retry`: another attempt, with backoff.
 * - `wait`: nothing until an object that the reconciler read changes.
 * - `stall`: likewise, and the object is marked Stalled, since only a person can help.
 */
export type Remedy = 'retry' | 'wait' | 'stall';

/** A failure that is fit to show on an object: its message names the thing, the cause and the fix. */
export class Failure extends Error {
  readonly remedy: Remedy;
  /** One CamelCase word, for the Ready condition and the event. */
  readonly reason: string;

  constructor(remedy: Remedy, reason: string, message: string, options?: ErrorOptions) {
    // A wait is an ordinary answer, made many times in each pass. Its stack would cost more than the rest of it.
    const { stackTraceLimit } = Error;
    if (remedy === 'wait') Error.stackTraceLimit = 0;
    super(message, options);
    Error.stackTraceLimit = stackTraceLimit;
    this.name = 'Failure';
    this.remedy = remedy;
    this.reason = reason;
  }

  /** A wait with this reason means that work is under way and nothing is wrong. */
  get progressing(): boolean {
    return this.remedy === 'wait' && this.reason === 'Progressing';
  }
}

export function retry(reason: string, message: string, options?: ErrorOptions): Failure {
  return new Failure('retry', reason, message, options);
}

export function wait(reason: string, message: string, options?: ErrorOptions): Failure {
  return new Failure('wait', reason, message, options);
}

export function stall(reason: string, message: string, options?: ErrorOptions): Failure {
  return new Failure('stall', reason, message, options);
}

export function progressing(message: string): Failure {
  return wait('Progressing', message);
}

const ORDINARY_WAITS = [
  'Progressing',
  'AwaitingRollout',
  'AwaitingApproval',
  'OutsideWindow',
  'Paused',
  'DryRun',
  'HeldBySite',
  'UpgradeUnderWay',
  'AgentNotJoined',
  'SameCluster',
];

/**
 * Whether a reason means an intended wait, such as a pause or an approval. It takes the reason and not a Failure, since
 * the reason is what gets copied from one status to the next.
 */
export function isOrdinaryWait(reason: string | undefined): boolean {
  return ORDINARY_WAITS.includes(reason ?? '');
}

/** Anything that was thrown untyped is worth another attempt. */
export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : retry('Failed', messageOf(error), { cause: error });
}

export function messageOf(error: unknown): string {
  if (!types.isNativeError(error) && !(error instanceof Error)) return String(error);
  // A host with several addresses fails with an AggregateError that has a code and no message.
  return error.message || (codeOf(error) ?? error.name);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
