import { ClusterProfile, Profile, titleOf, type KubeClient } from '@beachhead/core';
import { heldOnHub, type Held } from '@beachhead/fleet';
import type { AnyProfile } from '@beachhead/profiles';
import { Command } from 'commander';
import { connectToHub } from '../hub-options.ts';
import { noneHeld, printRemovals, withRemovalOptions, type RemovalOptions } from '../removal-options.ts';

const HELP = `
A deletion cannot be taken back while its removals are held. This lets it end with nothing
more uninstalled: it sets stopMatchingBehavior: LeavePolicies on each profile that is being
deleted, for all of that profile's releases and clusters. Apply the deleted objects again
afterwards, and they take their releases back as they are.

Examples:
  beachhead keep ingress-nginx -A --dry-run   What would stay
  beachhead keep ingress-nginx -A`;

export function keepCommand(): Command {
  return withRemovalOptions(new Command('keep'))
    .description('end a deletion whose removals are held, and leave its releases running')
    .addHelpText('after', HELP)
    .action(async (charts: string[], options: RemovalOptions) => {
      const hub = await connectToHub(options);
      const held = await heldOnHub(hub, charts, options.cluster);
      const deleted = new Map<string, AnyProfile>();
      const kept: Held[] = [];
      for (const removal of held) {
        const profile = await profileOf(hub.client, removal);
        if (!profile?.metadata.deletionTimestamp) continue;
        deleted.set(titleOf(profile), profile);
        kept.push(removal);
      }
      if (held.length > 0 && kept.length === 0) {
        throw new Error('these removals come from an edit, not from a deletion. Undo the edit to keep the releases.');
      }
      printRemovals(kept, options);
      if (held.length === 0) return console.error(noneHeld(hub.scope));
      if (options.dryRun) return;
      for (const { kind, metadata } of deleted.values()) {
        const patch = { metadata: { uid: metadata.uid }, spec: { stopMatchingBehavior: 'LeavePolicies' } };
        await hub.client.patch(kind === Profile.kind ? Profile : ClusterProfile, metadata, patch);
      }
      if (!options.output) console.log('\nThese stay. Once the deleted objects are gone, apply them again.');
    });
}

async function profileOf(client: KubeClient, { summary: { metadata } }: Held): Promise<AnyProfile | undefined> {
  for (const { kind, name } of metadata.ownerReferences ?? []) {
    if (kind === Profile.kind) return client.get(Profile, { namespace: metadata.namespace, name });
    if (kind === ClusterProfile.kind) return client.get(ClusterProfile, { name });
  }
  return undefined;
}
