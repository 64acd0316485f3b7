import { ValuesReader } from '@beachhead/charts';
import { Failure, isRecord, stall, type CheckLists, type ManagedCluster, type ServiceEntry } from '@beachhead/core';
import { attempt } from '../../attempt.ts';
import { checksFailureOf, mergeChecks } from '../../intent/checks.ts';
import { exclusionFailureOf } from '../../intent/drift-settings.ts';
import { cycleThrough } from '../../intent/graph.ts';
import { deployOptionsOf } from '../../intent/helm-options.ts';
import { releaseKeyOf, type ReleaseName } from '../../profile/profile-annotations.ts';
import { serviceLayersOf, type ServiceLayers } from './service-layers.ts';

/** An enabled service entry, whichever way it was spelt. */
export interface Service extends ReleaseName, ServiceLayers, Pick<ServiceEntry, 'options' | 'driftExclusions'> {
  checks?: CheckLists;
  /** Where it was written, such as `spec.services[0]`. */
  field: string;
  template: string;
  createNamespace?: boolean;
  /** Set if its namespace was given, rather than defaulted to its name. */
  placed?: true;
  /** The keys of the releases that it waits for. */
  dependsOn?: string[];
  /** The ServiceTemplateChain that its upgrades follow. */
  chain?: string;
  /** The version that it asks for, beside its template. */
  version?: string;
  /** Its release is to be absent. */
  uninstall?: true;
  /** What is wrong with the entry itself. */
  failure?: Failure;
}

type ServiceLists = { services?: ServiceEntry[] } & Pick<ManagedCluster['spec'], 'beachHeadServices'>;

const CONFIG_KEYS = ['releaseName', 'releaseNamespace', 'createNamespace'];
/** A limit, since ordering services takes more than linear time and is done in every pass. */
const MOST_SERVICES = 500;
const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

export function servicesOf({ services = [], beachHeadServices = [] }: ServiceLists = {}): Service[] {
  return servicesIn(
    new Map<string, ServiceEntry>([
      ...services.map((entry, index) => [`spec.services[${index}]`, entry] as const),
      ...beachHeadServices.map(
        ({ serviceTemplate: template, ...entry }, index) =>
          [`spec.beachHeadServices[${index}]`, { ...entry, template }] as const,
      ),
    ]),
  );
}

/** The enabled services among `entries`, which are keyed by field path, such as `spec.services[0]`. */
export function servicesIn(entries: ReadonlyMap<string, ServiceEntry>): Service[] {
  const reader = new ValuesReader();
  const enabled = [...entries].flatMap(([field, entry]) => serviceOf(entry, field, reader));
  const byRelease = new Map<string, Service[]>();
  for (const service of enabled) {
    const key = releaseKeyOf(service);
    byRelease.set(key, [...(byRelease.get(key) ?? []), service].slice(0, 2));
  }
  const distinct = enabled.map((service, index) => ({
    ...service,
    failure: service.failure ?? (index < MOST_SERVICES ? duplicateOf(service, byRelease) : oneTooMany(service)),
  }));
  return withDependencies(distinct, ({ field }) => entries.get(field)?.dependsOn ?? []);
}

function serviceOf(entry: ServiceEntry, field: string, reader: ValuesReader): Service[] {
  const { template, install, disable, overrides, options, driftExclusions, config = {} } = entry;
  // An entry that is both on and off stays listed: a contradiction is no reason to uninstall.
  const off = install !== disable && (install === false || disable === true);
  if (off && !overrides?.some((override) => override.disable === false)) return [];

  const releaseName = entry.name || config.releaseName || template;
  const releaseNamespace = entry.namespace || config.releaseNamespace || releaseName;
  const checks = mergeChecks([entry]);
  const service = {
    field,
    template,
    releaseName,
    releaseNamespace,
    createNamespace: config.createNamespace,
    ...((entry.namespace || config.releaseNamespace) && { placed: true as const }),
    options,
    driftExclusions,
    ...(Object.keys(checks).length > 0 && { checks }),
  };
  const layers = attempt(() => {
    checkSpellings(entry, field);
    checkNames(service);
    checkSettings(service);
    return serviceLayersOf({ ...entry, disable: off }, field, reader);
  });
  return [layers instanceof Failure ? { ...service, failure: layers } : { ...service, ...layers }];
}

function checkSpellings({ name, namespace, install, disable, config = {} }: ServiceEntry, field: string): void {
  const contradiction = (one: string, other: string): Failure =>
    stall('InvalidService', `${field} has ${one} but ${other}. Remove one of them.`);
  const { releaseName, releaseNamespace } = config;
  if (install !== undefined && install === disable) throw contradiction(`install: ${install}`, `disable: ${disable}`);
  if (name && releaseName && name !== releaseName) {
    throw contradiction(`name "${name}"`, `config.releaseName "${releaseName}"`);
  }
  if (namespace && releaseNamespace && namespace !== releaseNamespace) {
    throw contradiction(`namespace "${namespace}"`, `config.releaseNamespace "${releaseNamespace}"`);
  }
  const unknown = Object.keys(config).filter((key) => !CONFIG_KEYS.includes(key));
  if (unknown.length > 0) {
    throw stall(
      'InvalidService',
      `${field}.config has ${unknown.map((key) => `"${key}"`).join(', ')}, but takes only ${CONFIG_KEYS.join(', ')}. ` +
        `Put values for the chart in ${field}.values.`,
    );
  }
}

function checkNames({ field, releaseName, releaseNamespace }: Service): void {
  if (releaseName.length > 53 || !releaseName.split('.').every((part) => LABEL.test(part))) {
    throw stall(
      'InvalidService',
      `Helm does not accept "${releaseName}" as a release name. Set ${field}.name to at most 53 lower-case letters, ` +
        'digits, dashes and dots, with a letter or digit at each end.',
    );
  }
  if (releaseNamespace.length > 63 || !LABEL.test(releaseNamespace)) {
    throw stall(
      'InvalidService',
      `"${releaseNamespace}" cannot name a namespace. Set ${field}.namespace to at most 63 lower-case letters, ` +
        'digits and dashes, with a letter or digit at each end.',
    );
  }
}

/** Left to the deployer, a bad exclusion or check would stall every service of the profile. */
function checkSettings({ field, options, driftExclusions, checks = {} }: Service): void {
  const failure = exclusionFailureOf(driftExclusions, field) ?? checksFailureOf(checks, field);
  if (failure) throw failure;
  const checked = attempt(() => deployOptionsOf(options));
  if (checked instanceof Failure) throw stall(checked.reason, `${field}.${checked.message}`);
}

/** Both entries fail, since letting the first win could swap the chart of a running release. */
function duplicateOf(service: Service, firstTwo: ReadonlyMap<string, readonly Service[]>): Failure | undefined {
  const key = releaseKeyOf(service);
  const [first, second] = firstTwo.get(key) ?? [];
  if (!first || !second) return undefined;
  const later = service === first ? second : service;
  return stall(
    'InvalidService',
    `${first.field} and ${later.field} are both release ${key}. Remove one, or give it another name.`,
  );
}

function oneTooMany({ field }: Service): Failure {
  return stall('InvalidService', `${field} is past the limit of ${MOST_SERVICES} services. Move it to another object.`);
}

/** Resolves each service's `dependsOn` to release keys. A service with an unknown or cyclic dependency fails. */
export function withDependencies(services: Service[], writtenFor: (service: Service) => unknown[]): Service[] {
  const keysByName = keysByNameOf(services);
  const linked = services.map((service): Service => {
    const written = writtenFor(service);
    if (service.failure || written.length === 0) return service;
    const keys = attempt(() =>
      written.map((reference, index) => keyFor(reference, `${service.field}.dependsOn[${index}]`, keysByName)),
    );
    return keys instanceof Failure ? { ...service, failure: keys } : { ...service, dependsOn: [...new Set(keys)] };
  });
  const edges = new Map(linked.map((service) => [releaseKeyOf(service), service.dependsOn ?? []]));
  return linked.map((service) => {
    const cycle = cycleThrough(releaseKeyOf(service), (key) => edges.get(key) ?? []);
    if (!cycle) return service;
    const message = `${service.field}.dependsOn makes a cycle: ${cycle.join(' → ')}. Remove one of these dependencies.`;
    return { ...service, failure: stall('DependencyCycle', message) };
  });
}

/** `dependsOn` may name a service by its release name or by its release key. */
function keysByNameOf(services: readonly Service[]): Map<string, Set<string>> {
  const keys = new Map<string, Set<string>>();
  for (const service of services) {
    const key = releaseKeyOf(service);
    for (const name of [service.releaseName, key]) keys.set(name, (keys.get(name) ?? new Set<string>()).add(key));
  }
  return keys;
}

function keyFor(reference: unknown, field: string, keysByName: ReadonlyMap<string, ReadonlySet<string>>): string {
  const text = textOf(reference);
  if (!text) {
    throw stall('InvalidService', `${field} names no service. Write NAME, NAMESPACE/NAME or {name, namespace}.`);
  }
  const [key, ...others] = keysByName.get(text) ?? [];
  if (!key) {
    throw stall('InvalidService', `${field} is "${text}", which is no enabled service. Add that one, or remove this.`);
  }
  if (others.length > 0) {
    throw stall('InvalidService', `${field} could be ${[key, ...others].join(' or ')}. Write one of these.`);
  }
  return key;
}

function textOf(reference: unknown): string | undefined {
  if (typeof reference === 'string') return reference;
  const { name, namespace = '', ...others } = isRecord(reference) ? reference : ({} as Record<string, unknown>);
  if (typeof name !== 'string' || typeof namespace !== 'string' || Object.keys(others).length > 0) return undefined;
  return namespace ? `${namespace}/${name}` : name;
}
