import { ChartError, parseValues } from '@beachhead/charts';
import { Failure, pathOf, serviceAdditions, stall, validateValue } from '@beachhead/core';
import type { KubeObject, ServiceAdditions, ServiceEntry, ServiceSpec } from '@beachhead/core';
import { dependenciesFirst } from '../../intent/graph.ts';
import { releaseKeyOf, type ReleaseName } from '../../profile/profile-annotations.ts';
import { helmOptionsFailureOf } from '../../templates/k0rdent-options.ts';
import type { Declared } from '../declared.ts';
import { servicesIn, type Service } from '../services/service.ts';

/** Holds the per-service fields that k0rdent's own CRDs lack, for hubs that use those CRDs. */
const ADDITIONS_ANNOTATION = 'beachhead.dev/services';

type Written = NonNullable<ServiceSpec['services']>[number];
type Source = KubeObject & { spec?: { serviceSpec?: ServiceSpec } };

export function k0rdentServicesOf(source: Source): Pick<Declared, 'services' | 'kept'> {
  const listed = withAdditions(source.spec?.serviceSpec?.services ?? [], source);
  const written = new Map(listed.map((service, index) => [`spec.serviceSpec.services[${index}]`, service]));
  const entries = new Map([...written].map(([field, service]) => [field, entryOf(service)]));
  const services = servicesIn(entries).map((service): Service => {
    const { templateChain, version, helmAction, helmOptions, disable, overrides } = written.get(service.field) ?? {};
    return {
      ...service,
      options: helmOptions,
      failure: service.failure ?? helmOptionsFailureOf(helmOptions, service.field),
      ...(templateChain && { chain: templateChain }),
      ...(version && { version }),
      ...(helmAction === 'Uninstall' && { uninstall: true }),
      ...((disable || overrides?.some((one) => one.disable)) && { keep: true }),
    };
  });
  const enabled = new Map(services.map((service) => [releaseKeyOf(service), service]));
  const kept = listed.map(releaseOf).filter((release) => !enabled.has(releaseKeyOf(release)));
  // Unless `continueOnError` is set, each service waits for the one before it, so dependencies must be listed first.
  const neededBy = ({ dependsOn = [] }: Service): Service[] => dependsOn.flatMap((key) => enabled.get(key) ?? []);
  return { services: dependenciesFirst(services, neededBy), kept };
}

/** An annotation that a person writes, as YAML or JSON. */
export function annotationIn({ metadata }: KubeObject, name: string): Record<string, unknown> | undefined {
  const text = metadata.annotations?.[name];
  try {
    return text === undefined ? undefined : parseValues(text);
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    throw stall('InvalidAnnotation', `annotation ${name} cannot be parsed: ${error.message}. Correct the YAML.`);
  }
}

function withAdditions(services: readonly Written[], source: Source): Written[] {
  const fault = (cause: string): Failure => stall('InvalidAnnotation', `annotation ${ADDITIONS_ANNOTATION} ${cause}`);
  const merged = [...services];
  for (const [key, additions] of Object.entries(annotationIn(source, ADDITIONS_ANNOTATION) ?? {})) {
    const [service, other] = merged.filter((one) => [one.name, releaseKeyOf(releaseOf(one))].includes(key));
    if (!service) throw fault(`has "${key}", which is no service of this object. Write NAME or NAMESPACE/NAME.`);
    if (other) throw fault(`has "${key}", which is the name of two services. Write NAMESPACE/NAME.`);
    const [violation] = validateValue(serviceAdditions, additions);
    if (violation) throw fault(`is not valid: ${pathOf([key, ...violation.steps])} ${violation.message}. Correct it.`);
    const twice = Object.keys(additions as ServiceAdditions).find((name) => name in service);
    if (twice) throw fault(`sets ${twice} for "${key}", which has that already. Remove one of them.`);
    merged[merged.indexOf(service)] = { ...service, ...(additions as ServiceAdditions) };
  }
  return merged;
}

function releaseOf({ name, namespace }: Pick<Written, 'name' | 'namespace'>): ReleaseName {
  return { releaseName: name, releaseNamespace: namespace || 'default' };
}

function entryOf(service: Written): ServiceEntry {
  const dependsOn = service.dependsOn?.map((dependency) => releaseKeyOf(releaseOf(dependency)));
  return { ...service, namespace: releaseOf(service).releaseNamespace, dependsOn };
}
