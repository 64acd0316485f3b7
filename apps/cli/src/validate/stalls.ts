import { Failure, type Patch, type Steps } from '@beachhead/core';
import { isTemplate } from '@beachhead/profiles';
import { offlineTemplateFaultOf, readPatch } from '@beachhead/releases';
import type { Finding } from './finding.ts';

/** The stall that a controller's own function throws, at `steps` or else at the field that it names. */
export function stallFindingOf(decide: () => unknown, steps?: Steps): Finding[] {
  try {
    decide();
    return [];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return isStall(error) ? [{ steps: steps ?? fieldNamedIn(error.message), message: error.message }] : [];
  }
}

export function isStall(failure: Failure | undefined): failure is Failure {
  return failure?.remedy === 'stall';
}

/** A finding at the first field or annotation that its message names. */
export function findingOf(message: string): Finding {
  return { steps: fieldNamedIn(message), message };
}

export function fieldNamedIn(text: string): Steps {
  const annotation = /^annotation ([\w.]+\/[\w-]+)/.exec(text)?.[1];
  if (annotation) return ['metadata', 'annotations', annotation];
  return stepsOf(/\bspec(\.\w+|\[\d+\])+/.exec(text)?.[0] ?? 'metadata');
}

/** `path` is such as `spec.services[0].name`. */
export function stepsOf(path: string): Steps {
  return (path.match(/\w+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** `text` is at `field`, and may be of any type. */
export function templateTextFindings(field: string, text: unknown, steps: Steps = stepsOf(field)): Finding[] {
  const message = typeof text === 'string' && offlineTemplateFaultOf(field, text);
  return message ? [{ steps, message }] : [];
}

/** Templated patches are skipped, since they are valid YAML only once they have been rendered for a cluster. */
export function patchFindings(patches: readonly Patch[] = [], parent: string): Finding[] {
  return patches.flatMap((patch, index) =>
    isTemplate(patch.patch) ? [] : stallFindingOf(() => readPatch({ ...patch, origin: `${parent}.patches[${index}]` })),
  );
}
