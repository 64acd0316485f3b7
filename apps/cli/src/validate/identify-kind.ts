import { definedKinds, validate, type DefinedKind } from '@beachhead/core';
import { closest, didYouMean, type Finding } from './finding.ts';

/** Finds the kind that an object is meant to be. With no kind and no finding, the object is not Beachhead's. */
export function identifyKind(object: Record<string, unknown>): { kind?: DefinedKind; findings: Finding[] } {
  const { apiVersion, kind: name } = object;
  if (!isName(apiVersion) || !isName(name)) {
    const lacking = ['apiVersion', 'kind'].filter((field) => !isName(object[field]));
    return { findings: lacking.map((field) => missing(field, object)) };
  }
  const group = apiVersion.replace(/\/.*/, '');
  const related = definedKinds.filter((kind) => kind.group === group || closest(group, [kind.group]));
  const meant = closest(
    name,
    related.map(({ kind }) => kind),
  );
  const namesakes = definedKinds.filter(
    (kind) => kind.kind === name && [undefined, domainOf(kind.group)].includes(domainOf(group)),
  );
  const kind = related.find((kind) => kind.kind === meant) ?? likeliestOf(namesakes, object);
  if (!kind) return { findings: [] };

  const findings: Finding[] = [];
  const served = [kind.version, ...(kind.definition.olderVersions ?? [])].map((version) => `${kind.group}/${version}`);
  if (!served.includes(apiVersion)) {
    const message = `apiVersion ${apiVersion} has no ${kind.kind}.${didYouMean(kind.apiVersion)}`;
    findings.push({ steps: ['apiVersion'], message });
  }
  if (name !== kind.kind)
    findings.push({ steps: ['kind'], message: `kind ${name} is not known.${didYouMean(kind.kind)}` });
  return { kind, findings };
}

/** One finding in place of many, for a HelmChart that is valid except that it has the other HelmChart kind's group. */
export function namesakeFindings(kind: DefinedKind, object: Record<string, unknown>): Finding[] {
  const other = definedKinds.find((one) => one !== kind && one.kind === kind.kind);
  if (!other || misfitsOf(kind, object) === 0 || misfitsOf(other, object) > 0) return [];
  const message = `the spec is that of the ${kind.kind} of ${other.group}, not of ${kind.group}.${didYouMean(other.apiVersion)}`;
  return [{ steps: ['apiVersion'], message }];
}

/** Flux and chart-operator each have a HelmChart. Where the group does not tell which is meant, the spec does. */
function likeliestOf(kinds: DefinedKind[], object: Record<string, unknown>): DefinedKind | undefined {
  return kinds.toSorted((one, other) => misfitsOf(one, object) - misfitsOf(other, object))[0];
}

function misfitsOf(kind: DefinedKind, object: Record<string, unknown>): number {
  return validate(kind, { ...object, apiVersion: kind.apiVersion }).length;
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}

function missing(field: string, object: Record<string, unknown>): Finding {
  const typed = field in object ? undefined : Object.keys(object).find((key) => closest(key, [field]));
  if (typed) return { steps: [typed], message: `${typed} is not a known field.${didYouMean(field)}` };
  return { steps: [field], message: `${field} is required, as text. Every Kubernetes object has one.` };
}

/** Such as `fluxcd.io`. Other projects use the same kind names, but under their own domains. */
function domainOf(group: string): string | undefined {
  return /[^.]+\.[^.]+$/.exec(group)?.[0];
}
