import { isRecord, pathOf, providerConfig, refusalOf, sameJson, stall, validateValue } from '@beachhead/core';
import type { ObjectTarget, Patch, ProfileSpec, ProviderConfig, ServiceSpec } from '@beachhead/core';
import { exclusionFailureOf } from '../../intent/drift-settings.ts';
import { targetFaultOf } from '../../intent/object-target.ts';
import {
  patchesFailureOf,
  refusedValuesIn,
  sourceFailureOf,
  templateResourcesFailureOf,
} from '../../intent/refusals.ts';
import { LAST_TIER } from '../../profile/profile-spec.ts';

const FIELD = 'spec.serviceSpec';
const PROVIDER = 'ksm-projectsveltos';
const DEFAULTS: ProviderConfig = {
  priority: 100,
  stopOnConflict: false,
  continueOnError: false,
  syncMode: 'Continuous',
};

/** The profile fields that follow from a `serviceSpec`, except for its services. Stalls on a mistake in them. */
export function profileSettingsOf(serviceSpec: ServiceSpec = {}): ProfileSpec {
  const [field, written] = settingsIn(serviceSpec);
  check(written, field);
  const {
    priority = 100,
    stopOnConflict,
    driftIgnore = [],
    patches = [],
    reloader: _,
    ...rest
  } = { ...DEFAULTS, ...written };
  const allPatches = [...patches, ...driftIgnore.map(ignoringDrift)];
  return {
    ...rest,
    tier: LAST_TIER - priority,
    continueOnConflict: !stopOnConflict,
    ...(allPatches.length > 0 && { patches: allPatches }),
  };
}

/** The settings are beside `services`, or in `provider.config` once a provider is named or configured. */
function settingsIn({ services: _, reload, provider = {}, ...beside }: ServiceSpec): [field: string, ProviderConfig] {
  if (reload) throw refusalOf([`${FIELD}.reload`]);
  if (provider.name && provider.name !== PROVIDER) {
    throw stall(
      'UnsupportedField',
      `${FIELD}.provider.name is "${provider.name}", but Beachhead stands in for ${PROVIDER} alone. Remove it to have Beachhead deploy the services, or leave this object to k0rdent.`,
    );
  }
  if (!provider.name && (provider.config ?? undefined) === undefined) return [FIELD, beside];

  const [field, config] = [`${FIELD}.provider.config`, provider.config ?? {}];
  const [violation] = validateValue(providerConfig, config);
  if (violation || !isRecord(config)) {
    throw stall('InvalidSpec', `${pathOf([field, ...(violation?.steps ?? [])])} ${violation?.message}. Correct it.`);
  }
  const [overruled] = Object.entries(beside).flatMap(([name, value]) => {
    const harmless = [DEFAULTS[name as keyof ProviderConfig] ?? [], config[name]].some((one) => sameJson(one, value));
    return harmless ? [] : name;
  });
  if (!overruled) return [field, config];
  throw stall(
    'InvalidSpec',
    `${FIELD}.${overruled} counts for nothing once provider.name or provider.config is set. Move it to ${field}.`,
  );
}

function check(settings: ProviderConfig, field: string): void {
  const { policyRefs = [], driftIgnore = [], reloader } = settings;
  const refused = [
    ...(reloader ? [`${field}.reloader`] : []),
    ...policyRefs.flatMap((ref, index) => [
      ...refusedValuesIn(ref, `${field}.policyRefs[${index}]`),
      ...(ref.remoteURL ? [`${field}.policyRefs[${index}].remoteURL`] : []),
    ]),
  ];
  if (refused.length > 0) throw refusalOf(refused);
  for (const [index, ref] of policyRefs.entries()) {
    const failure = ref.kind
      ? sourceFailureOf({ feature: 'Resources', ref })
      : stall('InvalidSource', 'it has no kind. Give it one.');
    if (failure) throw stall(failure.reason, `${field}.policyRefs[${index}]: ${failure.message}`);
  }
  const fault = driftIgnore
    .map((target, index) => targetFaultOf(target, `${field}.driftIgnore[${index}]`))
    .find(Boolean);
  if (fault) throw stall('InvalidDriftExclusion', fault);
  const failure =
    templateResourcesFailureOf(settings.templateResourceRefs, field) ??
    exclusionFailureOf(settings.driftExclusions, field) ??
    patchesFailureOf(settings.patches, field);
  if (failure) throw failure;
}

/** The target chooses the objects, so the patch's own kind and name are never read. */
function ignoringDrift(target: ObjectTarget): Patch {
  const metadata = { name: 'any', annotations: { 'projectsveltos.io/driftDetectionIgnore': 'ok' } };
  return { target, patch: JSON.stringify({ apiVersion: 'v1', kind: 'Any', metadata }) };
}
