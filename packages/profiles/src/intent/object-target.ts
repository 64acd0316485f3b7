import { matchesSelector, messageOf, parseSelector, type KubeObject, type ObjectTarget } from '@beachhead/core';
import { RE2JS } from 're2js';

/** Whether the target of a patch or a drift exclusion matches an object. */
export function isTarget({ apiVersion, kind, metadata }: KubeObject, target: ObjectTarget): boolean {
  const [version, group] = apiVersion.split('/').reverse();
  return (
    fitsPattern(target.group, group) &&
    fitsPattern(target.version, version) &&
    fitsPattern(target.kind, kind) &&
    fitsPattern(target.namespace, metadata.namespace) &&
    fitsPattern(target.name, metadata.name) &&
    matchesSelector(parseSelector(target.labelSelector ?? ''), metadata.labels ?? {}) &&
    matchesSelector(parseSelector(target.annotationSelector ?? ''), metadata.annotations ?? {})
  );
}

/** What is wrong with a target, and the fix. `field` is where it was written. */
export function targetFaultOf(target: ObjectTarget | undefined, field: string): string | undefined {
  for (const part of ['group', 'version', 'kind', 'namespace', 'name'] as const) {
    try {
      fitsPattern(target?.[part]);
    } catch {
      return `${field}.${part} is no regular expression. Write a name, or a pattern such as web-.*`;
    }
  }
  for (const selector of ['labelSelector', 'annotationSelector'] as const) {
    try {
      parseSelector(target?.[selector] ?? '');
    } catch (error) {
      return `${field}.${selector}: ${messageOf(error)}`;
    }
  }
  return undefined;
}

/**
 * As in Kustomize, whose targets these are, a pattern is a regular expression for the whole text, in Go's syntax.
 * Tenants write them, so the engine is one that cannot backtrack. It throws on a pattern that is not valid.
 */
export function fitsPattern(pattern: string | undefined, text = ''): boolean {
  return !pattern || pattern === text || RE2JS.compile(pattern).matches(text);
}
