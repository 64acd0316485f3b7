import { Failure, keyOf, type KustomizationRef, type ProfileSpec } from '@beachhead/core';
import { attempt, confinementOf, fieldTemplatesOf, intentOf, isTemplate, rolloutPolicyOf } from '@beachhead/profiles';
import { MOST_PATCHES, withFields, withRenderedEntry, type AnyProfile, type ChartIntent } from '@beachhead/profiles';
import { unknownFunctionIn } from '../templates/function-names.ts';
import { refusedFunctionIn } from '../templates/template-fault.ts';
import { tokensOf } from '../templates/template-tokens.ts';
import { checkReach } from './hub-sources.ts';
import { pathInSource } from './source-content.ts';
import { unstableCallIn } from './template-scope.ts';

const BLOCKS = ['if', 'range', 'with', 'define', 'block'];

/** A text of a profile, and the path to it. */
type Located<T> = readonly [field: string, value: T];

/**
 * What the deployer would stall on once it plans a profile for a cluster, though the profile alone shows it. Each
 * message starts with its field. What `intentOf` finds is left out.
 */
export function offlineStallsOf(profile: AnyProfile): string[] {
  const spec: ProfileSpec = profile.spec ?? {};
  const { dependsOn = [], patches = [] } = spec;
  const policy = rolloutPolicyOf(profile);
  const { charts } = intentOf(profile);
  const sources = charts.flatMap(({ field = '', objects }): Located<KustomizationRef>[] =>
    objects ? [[field, objects.ref]] : [],
  );
  const installed = charts.filter(({ objects, entry }) => !objects && entry.helmChartAction !== 'Uninstall');
  const references = [
    ...sources,
    ...itemsOf('spec.patchesFrom', spec.patchesFrom),
    ...installed.flatMap(({ field, entry }) => itemsOf(`${field}.valuesFrom`, entry.valuesFrom)),
    ...sources.flatMap(([field, ref]) => itemsOf(`${field}.valuesFrom`, ref.valuesFrom)),
  ];
  const names = [
    ...charts.flatMap(({ field, entry, objects }) =>
      objects ? [] : [...fieldTemplatesOf(entry)].map(([path, text]): Located<string> => [`${field}.${path}`, text]),
    ),
    ...references.flatMap(([field, { name, namespace }]) => textsOf(field, { name, namespace })),
    ...sources.flatMap(([field, { path, targetNamespace }]) => textsOf(field, { path, targetNamespace })),
    ...sources.flatMap(([field, { components }]) => itemsOf(`${field}.components`, components)),
  ];
  const bodies = [
    ...installed.flatMap(({ field = '', entry }) => textsOf(field, { values: entry.values })),
    ...itemsOf('spec.patches', patches).flatMap(([field, { patch }]) => textsOf(field, { patch })),
    ...sources.flatMap(([field, { values = {} }]) => textsOf(`${field}.values`, values)),
  ];
  return [
    policy instanceof Failure && policy.message,
    dependsOn.includes(profile.metadata.name) && 'spec.dependsOn names this very profile. Remove that name.',
    patches.length > MOST_PATCHES && `spec.patches has more than ${MOST_PATCHES} patches. Merge some.`,
    ...charts.map(faultBesideTemplates),
    ...references.map(([field, reference]) => reachFaultOf(profile, field, reference)),
    ...sources.map(([field, { path = '' }]) => !isTemplate(path) && faultOf(() => pathInSource(path, `${field}.path`))),
    ...names.map(([field, text]) => templateFaultOf(field, unstableCallIn(text) ?? causeIn(text))),
    ...bodies.map(([field, text]) => templateFaultOf(field, causeIn(text))),
  ].filter((message) => typeof message === 'string');
}

function itemsOf<T>(list: string, items: readonly T[] = []): Located<T>[] {
  return items.map((item, index) => [`${list}[${index}]`, item]);
}

function textsOf(parent: string, fields: Record<string, string | undefined>): Located<string>[] {
  return Object.entries(fields).map(([name, text = '']) => [`${parent}.${name}`, text]);
}

function faultOf(check: () => unknown): string | undefined {
  const outcome = attempt(check);
  return outcome instanceof Failure ? outcome.message : undefined;
}

/** Validates an entry with a valid placeholder for each template, so any error found applies to every cluster. */
function faultBesideTemplates(chart: ChartIntent): string | undefined {
  if (!chart.templated) return undefined;
  const entry = withFields(chart.entry, (template, path) => {
    if (path === 'repositoryURL') return `${/^\w+:\/\//.exec(template)?.[0] ?? 'oci://'}any/any`;
    return path === 'options.timeout' ? '1m' : 'any';
  });
  const { failure } = withRenderedEntry(chart, entry);
  return failure && `${chart.field}: ${failure.message}`;
}

/** A Flux source of another namespace may be shared, which only the hub knows. */
function reachFaultOf(
  profile: AnyProfile,
  field: string,
  { kind, name = '', namespace }: Pick<KustomizationRef, 'kind' | 'name' | 'namespace'>,
): string | undefined {
  if (!namespace || isTemplate(namespace) || (kind !== 'ConfigMap' && kind !== 'Secret')) return undefined;
  const subject = `${field} names ${kind} ${keyOf({ namespace, name })}`;
  return faultOf(() =>
    checkReach({ confinement: confinementOf(profile) }, { namespace, name }, subject, 'InvalidSource'),
  );
}

/** Whether a template is sound is for helm to say, but these faults need no helm. */
function causeIn(template: string): string | undefined {
  const refused = refusedFunctionIn(template);
  if (refused)
    return `cannot be rendered: ${refused.message}. Name them in templateResourceRefs, and read them with getResource.`;
  const tokens = tokensOf(template).filter(({ kind }) => kind !== 'space');
  if (tokens.findLast(({ kind }) => kind === 'open' || kind === 'close')?.kind === 'open') {
    return 'has a "{{" that is never closed. Close it with "}}".';
  }
  const keywords = tokens.filter((_, index) => tokens[index - 1]?.kind === 'open').map(({ text }) => text);
  const [begun, ended] = [BLOCKS, ['end']].map((words) => keywords.filter((word) => words.includes(word)).length);
  if (begun !== ended) return `begins ${begun} blocks and ends ${ended}. Give each one {{ end }}.`;
  const unknown = unknownFunctionIn(template);
  const fix = 'Use one of Helm or Sprig. If the braces are meant for the chart, write {{ "{{" }} for "{{".';
  return unknown && `calls the function "${unknown}", which does not exist. ${fix}`;
}

/** What would keep a template from rendering on any cluster, as far as can be told without helm. */
export function offlineTemplateFaultOf(field: string, template: string): string | undefined {
  return templateFaultOf(field, causeIn(template));
}

function templateFaultOf(field: string, cause: string | undefined): string | undefined {
  return cause && `${field}: the template ${cause}`;
}
