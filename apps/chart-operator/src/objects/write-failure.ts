import { Failure, isApiError, type KubeObject, messageOf, retry, titleOf } from '@beachhead/core';
import { causeOf, ObjectError } from '@beachhead/objects';

/** Says which object a request was for and why it failed, without the values that the API server quotes. */
export function writeFailure(reason: string, verb: string, object: KubeObject, thrown: unknown): Failure {
  const error = thrown instanceof ObjectError ? thrown.cause : thrown;
  if (error instanceof Failure) return error;
  const discreet = isApiError(error, 422) || (object.kind === 'Secret' && !isApiError(error, 403, 404));
  const cause = discreet
    ? causeOf(error)
    : messageOf(error)
        .replace(/, got .*/s, '')
        .slice(0, 600);
  const fix = cause.includes('immutable')
    ? ' Change it back, or delete the object to have it made anew.'
    : isApiError(error, 400, 422, 500)
      ? " Correct the HelmChart's values, or the chart."
      : '';
  return retry(reason, `cannot ${verb} ${titleOf(object)}: ${cause.replace(/\.$/, '')}.${fix}`, { cause: error });
}
