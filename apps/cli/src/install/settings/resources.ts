import { amountOf } from '@beachhead/objects';
import type { Amounts, Container } from './app-pod.ts';

type Resources = NonNullable<Container['resources']>;

/** Moves a default that would put a request over its limit, which the API server refuses, to what was `chosen`. */
export function fitResources(app: string, applied: Resources, chosen: Resources): Resources {
  const fitted = structuredClone(applied);
  const limits: Amounts = { ...applied.limits, ...chosen.limits };
  for (const [name, request] of Object.entries({ ...applied.requests, ...chosen.requests })) {
    const limit = limits[name];
    if (limit === undefined || amountOf(request) <= amountOf(limit)) continue;
    if (!chosen.requests?.[name]) fitted.requests = { ...fitted.requests, [name]: limit };
    else if (!chosen.limits?.[name]) fitted.limits = { ...fitted.limits, [name]: request };
    else {
      throw new Error(
        `${app} would request ${request} of ${name}, which is over its limit of ${limit}. ` +
          'Give --requests and --limits that fit each other.',
      );
    }
  }
  return fitted;
}
