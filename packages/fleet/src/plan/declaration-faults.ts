import { ClusterProfile, Profile, stall, stateOf, titleOf } from '@beachhead/core';
import { apiOf, intentOf } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { declarationTitleOf } from '../status/declarations.ts';
import { generateProfiles, type DeclarationFault, type GeneratedProfiles } from './overlay/generated-profiles.ts';
import type { HubOverlay } from './overlay/hub-overlay.ts';
import { templatesIn, type HubSettings } from './overlay/resolved-templates.ts';

interface Hubs {
  /** The hub as it would be, with its templates resolved. The generated profiles are written to it. */
  hub: HubOverlay;
  /** A scratch copy of the hub as it is, on which to find the faults that exist already. */
  spare: HubOverlay;
  snapshot: Snapshot;
}

/** The faults that the files would introduce. `given` has the titles of their objects. */
export async function newFaultsOf(
  { hub, spare, snapshot }: Hubs,
  given: ReadonlySet<string>,
  settings: HubSettings,
): Promise<GeneratedProfiles> {
  const idOf = ({ object, release, failure }: DeclarationFault): string => `${object} ${release} ${failure.message}`;
  const known = new Set((await faultsOf(spare, settings)).faults.map(idOf));
  // An object that is Ready on the hub does not have that fault there: the plan's settings must differ, so report it.
  const ready = new Set(
    snapshot.listings.flatMap(({ kind, objects }) =>
      objects
        .filter((one) => given.has(declarationTitleOf(one)) && stateOf(kind, one).ready?.status === 'True')
        .map(declarationTitleOf),
    ),
  );
  const { faults: all, unserved } = await faultsOf(hub, settings);
  const faults = all.filter((fault) => !known.has(idOf(fault)) || ready.has(fault.object));

  // A template that no service names yet is in no declaration's faults, so it is reported on its own.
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

/** A stalled profile is reported even if it has no release, as when its selector is the mistake. */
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
