import {
  asFailure,
  ClusterProfile,
  defineIndex,
  defineKeyController,
  keyOf,
  listSome,
  nameOfKey,
  Namespace,
  trigger,
} from '@beachhead/core';
import type { Controller, Hub } from '@beachhead/core';
import {
  controllerNameIn,
  HMC,
  invalidBecause,
  sourceTitleOf,
  templatesUsedBy,
  type AnyTemplate,
  type TemplateGroup,
} from '@beachhead/profiles';
import { recheckTemplate, TEMPLATE_INPUTS } from './service-templates.ts';

const FINALIZER = 'beachhead.dev/in-use';
const LISTED_USERS = 10;
/** Batches changes: once the finalizer is set, more users only change the status, and they tend to come together. */
const GATHERING_TIME = 5000;

/**
 * Reports which declarations use each template, and blocks its deletion until none does. It reads the generated
 * profiles, since a service whose new template was refused still runs the one that it no longer names.
 */
export function templateUsers(group: TemplateGroup): Controller {
  const { api = HMC, systemNamespace } = group;
  const profilesByTemplate = defineIndex(ClusterProfile, (profile) => [
    ...new Set(templatesUsedBy(profile, api, systemNamespace).map(keyOf)),
  ]);

  return defineKeyController({
    name: controllerNameIn(api, 'template-users'),
    triggers: [trigger(api.template, ({ metadata }) => [keyOf(metadata)])],
    reads: [ClusterProfile, Namespace, ...TEMPLATE_INPUTS],
    debounce: 250,
    backoff: { first: 250, longest: 30_000 },
    groupOf: (key) => nameOfKey(key).namespace ?? key,

    async reconcile(key, pass) {
      const { hub } = pass;
      const template = hub.get(api.template, nameOfKey(key), { wakeOn: () => false });
      if (!template || !hub.selects(template)) return undefined;
      const { deletionTimestamp } = template.metadata;
      const profiles = hub.find(profilesByTemplate, key, { wakeOn: () => false });
      const users = profiles.flatMap((profile) => sourceTitleOf(profile) ?? []).sort();
      if (users.length === 0 || (deletionTimestamp && losesNamespace(template, hub))) {
        if (!deletionTimestamp) await hub.setStatus(api.template, template, { usedBy: undefined });
        await hub.removeFinalizer(api.template, template, FINALIZER);
        return undefined;
      }
      await hub.addFinalizer(api.template, template, FINALIZER);
      const usedBy = { count: users.length, objects: users.slice(0, LISTED_USERS) };
      await hub.setStatus(api.template, template, { usedBy });
      if (!deletionTimestamp) return void pass.gather(GATHERING_TIME);

      // The runtime does not reconcile an object that is being deleted, but the template's users need it to stay valid.
      const outcome = await recheckTemplate(template, group, pass).catch((error) => invalidBecause(asFailure(error)));
      pass.signal.throwIfAborted();
      await hub.report(api.template, template, { ...outcome, ready: { reason: 'InUse', message: heldFor(users) } });
      if (outcome.failure) throw outcome.failure;
      return outcome.again;
    },
  });
}

/** A MultiClusterService outlives the system namespace, whose deletion it would block forever. Its releases stay. */
function losesNamespace({ metadata: { namespace = '' } }: AnyTemplate, hub: Hub): boolean {
  return hub.get(Namespace, { name: namespace })?.metadata.deletionTimestamp !== undefined;
}

function heldFor(users: readonly string[]): string {
  return `it is being deleted, but is in use by ${listSome(users, 1)}. It goes once their services are moved or removed.`;
}
