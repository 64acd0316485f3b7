import {
  asFailure,
  Bucket,
  ClusterProfile,
  defineIndex,
  defineKeyController,
  GitRepository,
  HelmChart,
} from '@beachhead/core';
import { HelmRepository, keyOf, nameOfKey, Namespace, ServiceTemplate, trigger } from '@beachhead/core';
import type { Controller, Hub } from '@beachhead/core';
import { confinementOf, sourceTitleOf, templateUsesOf, type Defaults } from '@beachhead/profiles';
import { checkTemplate, invalidBecause } from './service-templates.ts';

const FINALIZER = 'beachhead.dev/in-use';
const LISTED_USERS = 10;
/** Once a template is held, a further user changes only what is shown, and users tend to come and go together. */
const GATHERING_TIME = 5000;

/**
 * Says who has releases from each template, and holds one that is deleted until nobody has. It goes by the generated
 * profiles, since a service that was refused its new template still runs the one that it no longer names.
 */
export function templateUsers(defaults: Defaults): Controller {
  const profilesByTemplate = defineIndex(ClusterProfile, (profile) => {
    const namespace = confinementOf(profile) ?? defaults.systemNamespace;
    const names = [...templateUsesOf(profile).values()].flatMap(({ template, deployed }) => [
      template,
      deployed ?? template,
    ]);
    return [...new Set(names)].map((name) => keyOf({ namespace, name }));
  });

  return defineKeyController({
    name: 'template-users',
    triggers: [trigger(ServiceTemplate, ({ metadata }) => [keyOf(metadata)])],
    reads: [ClusterProfile, Namespace, HelmChart, HelmRepository, GitRepository, Bucket],
    debounce: 250,
    backoff: { first: 250, longest: 30_000 },
    groupOf: (key) => nameOfKey(key).namespace ?? key,

    async reconcile(key, pass) {
      const { hub } = pass;
      const template = hub.get(ServiceTemplate, nameOfKey(key), { wakeOn: () => false });
      if (!template || !hub.selects(template)) return undefined;
      const { deletionTimestamp } = template.metadata;
      const profiles = hub.find(profilesByTemplate, key, { wakeOn: () => false });
      const users = profiles.flatMap((profile) => sourceTitleOf(profile) ?? []).sort();
      if (users.length === 0 || (deletionTimestamp && losesNamespace(template, hub))) {
        if (!deletionTimestamp) await hub.setStatus(ServiceTemplate, template, { usedBy: undefined });
        await hub.removeFinalizer(ServiceTemplate, template, FINALIZER);
        return undefined;
      }
      await hub.addFinalizer(ServiceTemplate, template, FINALIZER);
      const usedBy = { count: users.length, objects: users.slice(0, LISTED_USERS) };
      await hub.setStatus(ServiceTemplate, template, { usedBy });
      if (!deletionTimestamp) return void pass.gather(GATHERING_TIME);

      // The runtime reconciles nothing that is being deleted, but the users need it to stay valid.
      const outcome = await checkTemplate(template, defaults, pass).catch((error) => invalidBecause(asFailure(error)));
      pass.signal.throwIfAborted();
      await hub.report(ServiceTemplate, template, { ...outcome, ready: { reason: 'InUse', message: heldFor(users) } });
      if (outcome.failure) throw outcome.failure;
      return outcome.again;
    },
  });
}

/** A MultiClusterService outlives the system namespace, which would wait for it for ever. Its releases stay. */
function losesNamespace({ metadata: { namespace = '' } }: ServiceTemplate, hub: Hub): boolean {
  return hub.get(Namespace, { name: namespace })?.metadata.deletionTimestamp !== undefined;
}

function heldFor([first, ...others]: readonly string[]): string {
  const users = others.length > 0 ? `${first} and ${others.length} more` : first;
  return `it is being deleted, but is in use by ${users}. It goes once their services are moved or removed.`;
}
