import { type AnyObject, canonicalJson, type ManagedFieldsEntry } from '@beachhead/core';
import { amountOf } from '@beachhead/objects';
import { flagsIn, mergeArgs } from './app-args.ts';
import { containerIn, containerPath } from './app-pod.ts';
import type { Amounts, AppDeployment, Container, DeploymentSpec } from './app-pod.ts';
import { installersOf, ownersAt, yieldToEdits } from './hand-edits.ts';
import { bypassVariables, OPAQUE_BYPASS, PROXY_VARIABLES } from './proxy-variables.ts';
import { fieldsDecidedBy, settingsAfter, withSettings, type Settings, type SettingsRequest } from './settings.ts';
import { takeOver, withoutFields } from './takeover.ts';

export interface ApplyPlan {
  object: AnyObject;
  /** To be patched in before the apply, so that the apply can remove fields that other managers set. */
  managedFields?: ManagedFieldsEntry[];
  /** The fields in which an edit overrides a default or a flag. */
  kept: string[];
  warnings: string[];
}

/** Each install stores this for the next, since managedFields show neither removals nor who wrote which argument. */
interface InstallRecord {
  settings: Settings;
  /** The defaults with those settings, and with no edit. */
  spec?: DeploymentSpec;
}

const RECORD = 'beachhead.dev/install';
// Never kept as a hand edit: the flag must match the webhook's other objects, which such an edit does not change.
const WEBHOOK = '--webhook';

type Resources = NonNullable<Container['resources']>;

/** The manifest with a request's settings, for somebody else to apply. */
export function exportedDeployment(app: string, manifest: AnyObject, request: SettingsRequest): AnyObject {
  const spec = withSettings(manifest.spec as DeploymentSpec, app, request.settings);
  complete(app, spec, request, { resources: request.settings.resources });
  return { ...manifest, spec };
}

/** Layers the defaults, the flags of earlier runs, the edits that `live` has, and the flags of this run. */
export function planDeployment(
  app: string,
  manifest: AnyObject,
  request: SettingsRequest,
  { live, manager }: { live: AppDeployment | undefined; manager: string },
): ApplyPlan {
  const record = installAnnotationOf(live);
  const settings = settingsAfter(record.settings, request);
  const wanted = withSettings(manifest.spec as DeploymentSpec, app, settings);
  const annotations = { ...manifest.metadata.annotations, [RECORD]: canonicalJson({ settings, spec: wanted }) };
  const metadata = { ...manifest.metadata, annotations };
  if (!live) {
    complete(app, wanted, request, { resources: settings.resources });
    return { object: { ...manifest, metadata, spec: wanted }, kept: [], warnings: [] };
  }

  const decided = fieldsDecidedBy(request, app);
  const managedFields = takeOver(live, manager, decided);
  const edited = withoutFields(live, decided);
  if (managedFields) edited.metadata = { ...live.metadata, managedFields };
  const before = withoutFields(record, decided).spec;
  const { spec, kept } = yieldToEdits(wanted, edited, manager, before);

  const running = containerIn(edited.spec, app);
  const container = containerIn(spec, app);
  const isTheirs = (...path: string[]): boolean =>
    ownersAt(edited, manager, [...containerPath(app), ...path]).others.length > 0;
  if (container && running && !request.reset.includes('extra-args')) {
    const [args, defaults] = [running.args ?? [], container.args ?? []];
    const unedited = isTheirs('args') ? args.filter((word) => defaults.includes(word)) : args;
    const forced = [WEBHOOK, ...flagsIn(request.settings.extraArgs).keys()];
    container.args = mergeArgs(
      { before: containerIn(before, app)?.args ?? unedited, live: args, wanted: defaults },
      forced,
    );
  }
  const chosen = (sort: 'requests' | 'limits'): Record<string, string> => {
    const left = Object.entries(running?.resources?.[sort] ?? {}).filter(
      ([name]) => isTheirs('resources', sort, name) && !container?.resources?.[sort]?.[name],
    );
    const flagged = Object.entries(settings.resources?.[sort] ?? {}).filter(
      ([name]) => container?.resources?.[sort]?.[name],
    );
    return Object.fromEntries([...flagged, ...left]);
  };
  const resources = { requests: chosen('requests'), limits: chosen('limits') };
  const warnings = complete(app, spec, request, { ...running, resources });

  const [installer] = installersOf(edited, manager);
  if (installer !== undefined && !record.spec && kept.length > 0) {
    warnings.push(
      `${installer} applied all of ${app}'s Deployment, so its old defaults cannot be told from your settings, and ` +
        `both stay. For the new defaults, run "beachhead install ${app} --reset all" with the settings that you want.`,
    );
  }
  return { object: { ...manifest, metadata, spec }, managedFields, kept, warnings };
}

/** Adds to `spec` what follows from the operator's choices, whether made by flag or by hand, and returns warnings. */
function complete(app: string, spec: DeploymentSpec, request: SettingsRequest, chosen: Partial<Container>): string[] {
  const container = containerIn(spec, app);
  if (!container) return [];
  if (container.resources) container.resources = fitResources(app, container.resources, chosen.resources ?? {});
  const own = container.env ?? [];
  const env = [...own.filter(({ name }) => PROXY_VARIABLES.includes(name)), ...(chosen.env ?? [])];
  const { variables, opaque } = bypassVariables({ env, envFrom: chosen.envFrom }, request.proxyBypass);
  if (variables.length > 0) container.env = inOrderOf(chosen.env, [...own, ...variables]);
  return opaque ? [`${app} ${OPAQUE_BYPASS}`] : [];
}

// The API server would put the live variables in the order of the applied ones, and so restart the Pods.
function inOrderOf<T extends { name: string }>(live: T[] = [], variables: T[]): T[] {
  const names = live.map(({ name }) => name);
  const known = variables.filter(({ name }) => names.includes(name));
  const sorted = known.toSorted((one, other) => names.indexOf(one.name) - names.indexOf(other.name));
  return variables.map((variable) => sorted[known.indexOf(variable)] ?? variable);
}

function installAnnotationOf(live: AppDeployment | undefined): InstallRecord {
  const text = live?.metadata.annotations?.[RECORD];
  if (!live || text === undefined) return { settings: {} };
  try {
    const { settings = {}, spec } = JSON.parse(text) as Partial<InstallRecord>;
    return { settings, spec };
  } catch (cause) {
    const { name, namespace = '' } = live.metadata;
    throw new Error(
      `the annotation ${RECORD} of Deployment ${namespace}/${name} is not valid JSON. Remove it with ` +
        `"kubectl annotate deployment ${name} -n ${namespace} ${RECORD}-", and give the flags of earlier runs again.`,
      { cause },
    );
  }
}

/** Where a default would put a request over its limit, which the API server refuses, sets it to the `chosen` amount. */
export function fitResources(app: string, applied: Resources, chosen: Resources): Resources {
  const fitted = structuredClone(applied);
  const limits: Amounts = { ...applied.limits, ...chosen.limits };
  for (const [name, request] of Object.entries({ ...applied.requests, ...chosen.requests })) {
    const limit = limits[name];
    if (limit === undefined || amountOf(request) <= amountOf(limit)) continue;
    if (!chosen.requests?.[name]) fitted.requests = { ...fitted.requests, [name]: limit };
    else if (!chosen.limits?.[name]) fitted.limits = { ...fitted.limits, [name]: request };
    else {
      throw new Error(
        `${app} would request ${request} of ${name}, which is over its limit of ${limit}. ` +
          'Give --requests and --limits that fit each other.',
      );
    }
  }
  return fitted;
}
