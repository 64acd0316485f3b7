import { ChartError } from '@beachhead/charts';
import { chartSourceKinds, refusalOf, stall, titleOf, type KubeObject, type ChartSourceObject } from '@beachhead/core';

/** What is wrong with one field, as both source-fetcher and `beachhead validate` can tell. */
export interface SpecFault {
  field: string;
  /** For the status. */
  reason: string;
  /** Goes on from the field's name: "is not a digest". */
  cause: string;
  fix: string;
}

export function stallOnFaults(source: KubeObject, [first]: readonly SpecFault[]): void {
  if (first) throw stall(first.reason, `${first.field} of ${titleOf(source)} ${first.cause}. ${first.fix}.`);
}

/** The message of the ChartError that `attempt` throws, if it throws one. */
export function causeOf(attempt: () => unknown): string | undefined {
  try {
    attempt();
    return undefined;
  } catch (error) {
    if (error instanceof ChartError) return error.message;
    throw error;
  }
}

export function checkSupported(source: ChartSourceObject, kind: keyof typeof chartSourceKinds): void {
  const refused = chartSourceKinds[kind].refusedFields?.(source) ?? [];
  if (refused.length > 0) throw refusalOf(refused.map((field) => `${field} of ${titleOf(source)}`));
}
