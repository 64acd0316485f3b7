import {
  type AnyObject,
  CustomResourceDefinition,
  definedKinds,
  type KubeClient,
  pathOf,
  resourceNameOf,
  ServiceTemplate,
  titleOf,
  validate,
} from '@beachhead/core';
import { installCrds } from '@beachhead/local-fleet';
import { changeBetween, type ObjectChange } from '../changes.ts';

interface CrdStep {
  crd: CustomResourceDefinition;
  live: CustomResourceDefinition | undefined;
  action: 'apply' | 'keep' | 'replace';
}

const NOTHING_CHANGED = 'Nothing was changed.';

export interface FieldSchema {
  properties?: Record<string, FieldSchema>;
  items?: FieldSchema;
  required?: string[];
  'x-kubernetes-preserve-unknown-fields'?: boolean;
}

/** Decides about every CRD before any is written, and throws if the installation could not work or would lose data. */
export async function planCrds(
  client: KubeClient,
  crds: CustomResourceDefinition[],
  { replaceCrds }: { replaceCrds?: boolean },
): Promise<CrdStep[]> {
  const steps = await Promise.all(
    crds.map(async (crd): Promise<CrdStep> => {
      const live = await client.get(CustomResourceDefinition, crd.metadata);
      if (!live || isOurs(live)) return { crd, live, action: 'apply' };
      const outdated = crd.spec.group === ServiceTemplate.group && faultsOf(crd, live).length > 0;
      return { crd, live, action: outdated ? 'replace' : 'keep' };
    }),
  );
  const old = steps.filter(({ action }) => action === 'replace');
  if (old.length > 0 && !replaceCrds) {
    const lines = old.map(({ crd, live }) => `  ${crd.metadata.name} ${faultsOf(crd, live).slice(0, 3).join(', ')}`);
    const fix = `${NOTHING_CHANGED} Stop HMC's controller, then run this again with --replace-crds. Existing objects stay.`;
    throw new Error(["this hub has HMC's old CRDs, which reject Beachhead's fields:", ...lines, fix].join('\n'));
  }
  const misfits = (await Promise.all(old.map(({ crd }) => misfitsOf(client, crd)))).flat();
  if (misfits.length > 0) {
    const fix = `${NOTHING_CHANGED} Save these objects, then correct or delete them and run this again.`;
    throw new Error(["these objects do not fit Beachhead's CRDs, and could lose fields:", ...misfits, fix].join('\n'));
  }
  return steps;
}

export async function carryOut(client: KubeClient, { crd, live, action }: CrdStep): Promise<ObjectChange> {
  if (action === 'keep') return { object: crd, outcome: "left alone: it is not Beachhead's" };
  // A replace, since an apply would keep the fields that HMC's installer owns, and a delete would delete all objects.
  if (action === 'replace') {
    const metadata = { ...crd.metadata, resourceVersion: live?.metadata.resourceVersion };
    await client.replace(CustomResourceDefinition, { ...crd, metadata });
  }
  await installCrds(client, [crd]);
  if (action === 'replace') return { object: crd, outcome: 'replaced' };
  return changeBetween(live, (await client.get(CustomResourceDefinition, crd.metadata)) ?? crd);
}

// Our label survives an upstream CRD being applied over ours, but every upstream CRD has controller-gen's annotation.
function isOurs({ metadata: { labels, annotations } }: CustomResourceDefinition): boolean {
  return (
    labels?.['app.kubernetes.io/part-of'] === 'beachhead' && !annotations?.['controller-gen.kubebuilder.io/version']
  );
}

function faultsOf(crd: CustomResourceDefinition, live: CustomResourceDefinition | undefined): string[] {
  const schemaOf = (version: Record<string, unknown>): FieldSchema =>
    (version.schema as { openAPIV3Schema: FieldSchema }).openAPIV3Schema;
  return crd.spec.versions.flatMap((ours) => {
    const theirs = live?.spec.versions.find(({ name }) => name === ours.name);
    if (!theirs) return [`lacks the version ${ours.name}`];
    // The API server has these whether a schema lists them or not.
    return rejectedFields(schemaOf(ours), schemaOf(theirs)).filter(
      (fault) => !/^lacks (apiVersion|kind|metadata)$/.test(fault),
    );
  });
}

async function misfitsOf(client: KubeClient, crd: CustomResourceDefinition): Promise<string[]> {
  const kind = definedKinds.find((defined) => resourceNameOf(defined) === crd.metadata.name);
  const served = kind && (await client.locate(kind));
  if (!kind || !served) return [];
  return ((await client.list(served)) as AnyObject[]).flatMap((object) => {
    const { name, namespace } = object.metadata;
    const manifest = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name, namespace }, spec: object.spec };
    return validate(kind, manifest).map(({ steps, message }) => `  ${titleOf(object)}: ${pathOf(steps)} ${message}`);
  });
}

/** How the schema `theirs` would reject or prune an object that fits `ours`. */
export function rejectedFields(ours: FieldSchema, theirs: FieldSchema, path = ''): string[] {
  if (ours.items && theirs.items) return rejectedFields(ours.items, theirs.items, `${path.slice(0, -1)}[].`);
  const demanded = (theirs.required ?? []).filter((name) => !ours.required?.includes(name));
  return [
    ...demanded.map((name) => `demands ${path}${name}`),
    ...Object.entries(ours.properties ?? {}).flatMap(([name, field]) => {
      const counterpart = theirs.properties?.[name];
      if (counterpart) return rejectedFields(field, counterpart, `${path}${name}.`);
      return theirs['x-kubernetes-preserve-unknown-fields'] ? [] : [`lacks ${path}${name}`];
    }),
  ];
}
