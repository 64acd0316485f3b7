import { ConfigMap, fluxSourceKindOf, keyOf, messageOf, retry, Secret } from '@beachhead/core';
import { secretData, stall, titleOf } from '@beachhead/core';
import type { Kind, KubeObject, ObjectName, TextSource } from '@beachhead/core';
import { mayUseChart } from '@beachhead/profiles';
import type { HubReader } from '../release-source.ts';

const SECRET_TYPE = 'addons.projectsveltos.io/cluster-profile';
const SECRET_LABEL = 'beachhead.dev/values';
const TEMPLATE_ANNOTATION = 'projectsveltos.io/template';

const TEXT_KINDS: Record<string, Kind> = { ConfigMap, Secret };

/** Failure reasons: one set for `valuesFrom` sources, and one for all others. */
const REASONS = {
  values: { invalid: 'InvalidValuesSource', unavailable: 'ValuesSourceUnavailable', missing: 'ValuesSourceNotFound' },
  other: { invalid: 'InvalidSource', unavailable: 'SourceUnavailable', missing: 'SourceNotFound' },
};

/** Where an entry's references are looked up, for one cluster. */
export interface SourceScope {
  readonly hub: HubReader;
  readonly clusterNamespace: string;
  /** The only namespace that the profile may read, if it is confined. */
  readonly confinement: string | undefined;
  /** The first optional object that was looked for and does not exist. */
  lacking?: string;
  /** The text of a short field, rendered if it is a template. */
  field(origin: string, text: string, options?: { resources: boolean }): Promise<string>;
}

type Reference = Partial<Omit<TextSource, 'kind'>> & { kind?: string };

/** The object that a reference names for one cluster. Only an optional one may be missing. */
export async function loadSource(
  scope: SourceScope,
  reference: Reference,
  field: string,
): Promise<{ title: string; source?: KubeObject }> {
  const { invalid, unavailable, missing } = REASONS[field.includes('valuesFrom') ? 'values' : 'other'];
  const [name, namespace] = await Promise.all([
    scope.field(`${field}.name`, reference.name ?? ''),
    scope.field(`${field}.namespace`, reference.namespace ?? ''),
  ]);
  const place = { namespace: namespace || scope.clusterNamespace, name };
  const title = `${reference.kind} ${keyOf(place)}`;
  const subject = `${field} names ${title}`;
  const sharable = fluxSourceKindOf(reference.kind);
  if (!sharable) checkReach(scope, place, subject, invalid);
  const kind: Kind | undefined = sharable ?? TEXT_KINDS[reference.kind ?? ''];
  const source = await (kind && name ? scope.hub.load(kind, place) : undefined)?.catch((error: unknown) => {
    throw retry(unavailable, `${subject}, which cannot be read: ${messageOf(error)}`);
  });
  // The words are the same whether or not it exists, so they tell nothing about another namespace.
  if (sharable && !mayUseChart(scope.confinement, source ?? { metadata: place })) {
    checkReach(scope, place, subject, invalid, 'Move it there, or have it labelled beachhead.dev/shared: "true".');
  }
  if (!source && !reference.optional) {
    const otherwise = field.endsWith(']') ? ', or set optional: true' : '';
    throw stall(missing, `${subject}, which does not exist. Create it${otherwise}.`);
  }
  if (!source) scope.lacking ??= title;
  if (source && kind === Secret) checkMarked(source, subject, invalid);
  return { title, source };
}

/** Those of a list's ConfigMaps and Secrets that exist. */
export async function loadSources<R extends TextSource>(
  scope: SourceScope,
  references: readonly R[] = [],
  list: string,
): Promise<{ reference: R; field: string; source: KubeObject }[]> {
  const found = [];
  for (const [index, reference] of references.entries()) {
    const field = `${list}[${index}]`;
    const { source } = await loadSource(scope, reference, field);
    if (source) found.push({ reference, field, source });
  }
  return found;
}

export function checkReach(
  { confinement }: Pick<SourceScope, 'confinement'>,
  { namespace }: ObjectName,
  subject: string,
  reason: string,
  fix: string = namespace ? 'Move it there.' : 'Copy what is needed into a ConfigMap there.',
): void {
  if (confinement === undefined || confinement === namespace) return;
  throw stall(reason, `${subject}, but only namespace ${confinement} is within reach. ${fix}`);
}

/** A Secret must be marked for this use, since a profile's author may have no right to read the namespace's Secrets. */
export function checkMarked({ type, metadata }: Secret, subject: string, reason: string): void {
  if (type === SECRET_TYPE || metadata.labels?.[SECRET_LABEL] === 'true') return;
  throw stall(
    reason,
    `${subject}, which is not marked for this use. Give it the label ${SECRET_LABEL}: "true", or create it anew with type: ${SECRET_TYPE}.`,
  );
}

/** One key of a ConfigMap or Secret, or one file. */
export interface SourceText {
  key: string;
  /** Names it and its source, for messages. */
  origin: string;
  text: string;
  secret: boolean;
}

/** Every key of a ConfigMap or Secret, sorted. */
export function textsOf(source: KubeObject): SourceText[] {
  const secret = source.kind === Secret.kind;
  const { data, binaryData } = source as ConfigMap;
  const texts = secret ? secretData(source) : { ...data, ...secretData({ ...source, data: binaryData }) };
  return Object.entries(texts)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, text]) => ({ key, origin: `key "${key}" of ${titleOf(source)}`, text, secret }));
}

export function holdsTemplates({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[TEMPLATE_ANNOTATION] !== undefined;
}

/** The order of patches and variables. For values, the templated sources come last. */
export function templatesFirst(loaded: readonly { source: KubeObject }[]): KubeObject[] {
  return loaded.map(({ source }) => source).sort((a, b) => Number(holdsTemplates(b)) - Number(holdsTemplates(a)));
}
