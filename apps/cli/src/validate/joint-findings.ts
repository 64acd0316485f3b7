import { Failure, withDefaults, type DefinedKind, type Kind, type KubeObject, type ObjectName } from '@beachhead/core';
import { apiOf, attempt, generateProfile, statusOfSource, usesHelmChart } from '@beachhead/profiles';
import type { AnyDeclaration, AnyTemplate, Lookup } from '@beachhead/profiles';
import type { Finding } from './finding.ts';
import { findingOf, isStall } from './stalls.ts';

/** A manifest that fits the schema of its kind. */
export interface SoundManifest {
  kind: DefinedKind;
  object: Record<string, unknown>;
}

const UNKNOWN_NAMESPACE = '';

/** What a declaration would stall on, given the templates, chains and other declarations that are checked with it. */
export function jointFindings(manifest: SoundManifest, others: readonly SoundManifest[]): Finding[] {
  const api = apiOf(manifest.kind);
  if (![api.oneCluster, api.fleet].some((kind: object) => kind === manifest.kind)) return [];
  const source = storedFormOf(manifest) as AnyDeclaration;

  // A manifest with no namespace may be applied to any. If two manifests match a reference, neither is used.
  const lookup: Lookup = <T extends KubeObject>(kind: Kind<T>, { name, namespace }: ObjectName) => {
    const [found, another] = others.filter((other) => {
      const metadata = other.object.metadata as ObjectName;
      const isThere = !namespace || !metadata.namespace || metadata.namespace === namespace;
      return (other.kind as object) === kind && metadata.name === name && isThere;
    });
    if (!found || another) return undefined;
    const object = storedFormOf(found);
    return ((kind as object) === api.template ? asChecked(object as AnyTemplate) : object) as T;
  };
  const surroundings = { systemNamespace: UNKNOWN_NAMESPACE, lookup, chains: [], deployments: [] };
  const generation = attempt(() => generateProfile(source, surroundings));
  const failures = generation instanceof Failure ? [generation] : generation.services.map(({ failure }) => failure);
  return failures.filter(isStall).map(({ message }) => findingOf(message));
}

function storedFormOf({ kind, object }: SoundManifest): KubeObject {
  const stored = withDefaults(kind, { ...object, apiVersion: kind.apiVersion, kind: kind.kind }) as KubeObject;
  const { name = '', namespace } = stored.metadata as Partial<ObjectName>;
  const metadata = { ...stored.metadata, name, namespace: kind.namespaced ? namespace : undefined };
  return { ...stored, metadata, status: undefined } as KubeObject;
}

/** Treats a template of files as valid. A chart cannot be resolved without the hub, so its services only wait. */
function asChecked(template: AnyTemplate): AnyTemplate {
  const status = usesHelmChart(template) ? undefined : attempt(() => statusOfSource(template));
  if (!status || status instanceof Failure) return template;
  return { ...template, status: { ...status, observedGeneration: template.metadata.generation } };
}
