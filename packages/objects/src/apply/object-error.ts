import { ConnectionError, isApiError, type KubeObject, messageOf, titleOf } from '@beachhead/core';
import { isSecret } from '../manifest/kinds.ts';

type Verb = 'read' | 'create' | 'update' | 'delete';

const PASSING = [401, 408, 409, 429, 502, 503, 504];

/** Whether an error is transient: the request was not at fault, and may well succeed if it is retried. */
export function isPassing(error: unknown): boolean {
  if (error instanceof ObjectError) return error.passing;
  return error instanceof ConnectionError || isApiError(error, ...PASSING);
}

/** A request about one object failed. */
export class ObjectError extends Error {
  override readonly name = 'ObjectError';
  readonly verb: Verb;
  /** Such as `cannot update Deployment shop/web`. */
  readonly subject: string;
  /** In the server's words, which may quote the object's values. Those of a Secret are left out. */
  readonly detail: string;
  /** The error is transient, so the request is worth retrying. */
  readonly passing: boolean;

  constructor(verb: Verb, object: KubeObject, cause: unknown) {
    const { name, generateName, namespace } = object.metadata;
    const title = titleOf({ kind: object.kind, metadata: { name: name || `${generateName}…`, namespace } });
    const subject = `cannot ${verb} ${title}`;
    const discreet = isSecret(object) && isApiError(cause, 400, 422, 500);
    const detail = (discreet ? causeOf(cause) : messageOf(cause)).replace(/\s+/g, ' ').replace(/\.$/, '');
    super(`${subject}: ${detail}`, { cause });
    this.verb = verb;
    this.subject = subject;
    this.detail = detail;
    // A 500 counts as transient only on a read. On a write it may be a refusal by a schema or a webhook.
    this.passing = isPassing(cause) || (verb === 'read' && isApiError(cause, 500));
  }
}

/** Wraps an API or connection error of `request` in an ObjectError that names the object. Rethrows other errors. */
export async function concerning<T>(verb: Verb, object: KubeObject, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw isApiError(error) || error instanceof ConnectionError ? new ObjectError(verb, object, error) : error;
  }
}

/** Why a write failed. The server's own message is left out, since it quotes values. */
export function causeOf(error: unknown): string {
  if (!isApiError(error)) return messageOf(error);
  const causes = error.causes.flatMap(({ field, message = '' }) =>
    field
      ? [`${field} is ${/immutable|may not change|cannot change|updates to/.test(message) ? 'immutable' : 'invalid'}`]
      : [],
  );
  return [...new Set(causes)].join(', ') || `the API server answered ${error.status} ${error.reason}`.trim();
}
