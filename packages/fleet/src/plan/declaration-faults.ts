import { ClusterProfile, Profile, stall, stateOf, titleOf } from '@beachhead/core';
import { apiOf, intentOf } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { declarationTitleOf } from '../status/declarations.ts';
import { generateProfiles, type DeclarationFault, type GeneratedProfiles } from './overlay/generated-profiles.ts';
import type { HubOverlay } from './overlay/hub-overlay.ts';
import { templatesIn, type HubSettings } from './overlay/resolved-templates.ts';

interface Hubs {
  /** As it would be, with its templates resolved. It is given its profiles. */
  hub: HubOverlay;
  /** As it is. It is written to. */
  spare: HubOverlay;
  snapshot: Snapshot;
}

/** The faults that the files would bring. `given` has the titles of their objects. */
export async function newFaultsOf(
  { hub, spare, snapshot }: Hubs,
  given: ReadonlySet<string>,
  settings: HubSettings,
): Promise<GeneratedProfiles> {
  const idOf = ({ object, release, failure }: DeclarationFault): string => `${object} ${release} ${failure.message}`;
  const known = new Set((await faultsOf(spare, settings)).faults.map(idOf));
  // If the hub calls an object Ready, it does not have that fault, and the plan goes by other settings than the hub.
  const ready = new Set(
    snapshot.listings.flatMap(({ kind, objects }) =>
      objects
        .filter((one) => given.has(declarationTitleOf(one)) && stateOf(kind, one).ready?.status === 'True')
        .map(declarationTitleOf),
    ),
  );
  const { faults: all, unserved } = await faultsOf(hub, settings);
  const faults = all.filter((fault) => !known.has(idOf(fault)) || ready.has(fault.object));

  // A template that no service names yet has nobody else to tell of it.
  const unused = templatesIn(hub).flatMap((template) => {
    const { valid, validationError: message, conditions } = template.status ?? {};
    const before = snapshot.get(apiOf(template).template, template.metadata)?.status?.validationError;
    const isTold = (text: string): boolean =>
      text === before || all.some(({ failure }) => failure.message.includes(text));
    if (valid || !message || !given.has(titleOf(template)) || isTold(message)) return [];
    return { object: titleOf(template), failure: stall(conditions?.[0]?.reason ?? 'TemplateInvalid', message) };
  });
  return { faults: [...faults, ...unused], unserved: new Map([...unserved].filter(([title]) => given.has(title))) };
}

/** A stalled profile is named even where it has no release, as when its selector is the mistake. */
async function faultsOf(hub: HubOverlay, settings: HubSettings): Promise<GeneratedProfiles> {
  const { faults, unserved } = await generateProfiles(hub, settings);
  const stalled = [...hub.list(ClusterProfile), ...hub.list(Profile)].flatMap((profile) => {
    const { failure } = intentOf(profile);
    return failure?.remedy === 'stall' && !profile.metadata.deletionTimestamp
      ? { object: titleOf(profile), failure }
      : [];
  });
  return { faults: [...faults, ...stalled], unserved };
}
