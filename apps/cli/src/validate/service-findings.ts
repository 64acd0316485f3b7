import { Bucket, ClusterProfile, Failure, GitRepository, HelmChart, OCIRepository, Profile } from '@beachhead/core';
import type { DefinedKind, Patch, ProfileSpec } from '@beachhead/core';
import { apiOf, attempt, chainFailureOf, chartOfTemplate, constraintFaultOf, declaredBy } from '@beachhead/profiles';
import {
  filesOfTemplate,
  HMC,
  intentOf,
  servicesListedBy,
  templateFailureOf,
  usesHelmChart,
} from '@beachhead/profiles';
import type { AnyChain, AnyDeclaration, AnyTemplate, K0rdentDeclaration, Service } from '@beachhead/profiles';
import { offlineStallsOf } from '@beachhead/releases';
import { valueAt, type Finding } from './finding.ts';
import { findingOf, isStall, patchFindings, stallFindingOf, templateTextFindings } from './stalls.ts';

// What template-resolver and profile-generator would stall on, in the objects of either API group.

export const SOURCE_FIELDS: readonly string[] = ['spec.resources', 'spec.kustomize', 'spec.helm.chartSource'];

/** The fields of a template that embed the spec of another kind, whose rules then apply to them. */
const DELEGATED: [field: string, kind: DefinedKind][] = [
  ['spec.helm.chartSpec', HelmChart],
  ...SOURCE_FIELDS.flatMap((field): [string, DefinedKind][] => [
    [`${field}.remoteSourceSpec.git`, GitRepository],
    [`${field}.remoteSourceSpec.bucket`, Bucket],
    [`${field}.remoteSourceSpec.oci`, OCIRepository],
  ]),
];

export function refusedInTemplate(template: AnyTemplate): string[] {
  return DELEGATED.flatMap(([field, kind]) => {
    const made = { ...template, spec: valueAt(template, field.split('.')) };
    return kind.refusedFields?.(made).map((path) => path.replace('spec', field)) ?? [];
  });
}

export function templateFindings(template: AnyTemplate): Finding[] {
  const { chartRef, chartSource } = chartOfTemplate(template);
  const { resources, kustomize, k8sConstraint } = template.spec;
  // `kubectl apply` supplies the namespace that a manifest leaves out, and a reference may well name that one.
  const { namespace = ((resources ?? kustomize ?? chartSource)?.localSourceRef ?? chartRef)?.namespace } =
    template.metadata;
  const placed = { ...template, metadata: { name: '', ...(template.metadata as object), namespace } };
  const constraint = constraintFaultOf(k8sConstraint);
  const failure = templateFailureOf(template);
  return [
    ...(failure ? [findingOf(failure.message)] : []),
    ...(constraint ? [findingOf(`spec.${constraint.message}`)] : []),
    ...(usesHelmChart(template) ? [] : stallFindingOf(() => filesOfTemplate(placed))),
  ];
}

export function chainFindings(chain: AnyChain): Finding[] {
  const failure = chainFailureOf(chain);
  return failure ? [findingOf(failure.message)] : [];
}

export function declarationFindings(source: AnyDeclaration): Finding[] {
  const services = servicesListedBy(source);
  const declared = attempt(() => declaredBy(source));
  const messages = new Set([
    ...services.flatMap(({ failure }) => failure?.message ?? []),
    ...(declared instanceof Failure ? [declared.message] : deployerStallsOf(source, services, declared.spec)),
  ]);
  return [
    ...[...messages].map(findingOf),
    ...services.flatMap(({ field, patches, overrides = [] }) => [
      ...layerFindings(field, { patches }),
      ...overrides.flatMap((override, index) => layerFindings(`${field}.overrides[${index}]`, override)),
    ]),
    ...(declared instanceof Failure ? [] : patchFindings(declared.spec.patches, settingsFieldOf(source))),
  ];
}

/** Checks the values and patches that a service passes to the deployer outside its entry in the profile. */
function layerFindings(
  field: string,
  { values, patches = [] }: { values?: unknown; patches?: readonly Patch[] },
): Finding[] {
  return [
    ...templateTextFindings(`${field}.values`, values),
    ...patchFindings(patches, field),
    ...patches.flatMap(({ patch }, index) => templateTextFindings(`${field}.patches[${index}].patch`, patch)),
  ];
}

/** What the deployer would stall on in the generated profile, with its field paths mapped back to the declaration's. */
function deployerStallsOf(source: AnyDeclaration, listed: readonly Service[], settings: ProfileSpec): string[] {
  const services = listed.filter(({ failure }) => !failure);
  const helmCharts = services.map(({ releaseName, releaseNamespace, values, valuesFrom }) => {
    return { repositoryURL: 'oci://any', releaseName, releaseNamespace, values, valuesFrom };
  });
  const isOfOneCluster = source.kind === apiOf(source).oneCluster.kind;
  const namespace = isOfOneCluster ? source.metadata.namespace : undefined;
  const { clusterSelector } = source.spec as ProfileSpec;
  const profile = {
    apiVersion: ClusterProfile.apiVersion,
    kind: (namespace ? Profile : ClusterProfile).kind,
    metadata: { name: '', namespace },
    spec: { ...settings, clusterSelector, helmCharts },
  };
  const { failure } = intentOf(profile);
  return [...(isStall(failure) ? [failure.message] : []), ...offlineStallsOf(profile)].map((message) =>
    message
      .replace(/^spec\.(?=policyRefs|patches|templateResourceRefs)/, `${settingsFieldOf(source)}.`)
      .replace(/^spec\.helmCharts\[(\d+)\]/, (_, index: string) => services[Number(index)]?.field ?? 'spec'),
  );
}

function settingsFieldOf(source: AnyDeclaration): string {
  if (apiOf(source) === HMC) return 'spec';
  const { config } = (source as K0rdentDeclaration).spec.serviceSpec?.provider ?? {};
  return config ? 'spec.serviceSpec.provider.config' : 'spec.serviceSpec';
}
