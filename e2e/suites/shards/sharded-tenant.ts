import { ConfigMap, Lease, Secret, SveltosCluster, type Kind, type KubeObject } from '@beachhead/core';
import type { LocalApp } from '@beachhead/local-fleet';
import { expect } from '@jest/globals';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { AuditLog } from '../../harness/audit-log.ts';
import { eventually, SYSTEM_NAMESPACE, type TestFleet } from '../../harness/index.ts';

export const SHARD_LABEL = 'sharding.beachhead.dev/key';
export const LEASE = 'beachhead-profile-deployer';

const PLUGIN = 'shard-token';
const CREDENTIAL = 'client.authentication.k8s.io/v1';
const USER = 'system:serviceaccount:kube-system:shard-';

/**
 * A deployer, not started yet, that the second workload cluster knows by its shard's name, or as `default`. All shards
 * read one kubeconfig, so that names a credential plugin, and each finds its own on its PATH. So does its helm.
 */
export async function addShard(fleet: TestFleet, shard: string | undefined, args: string[] = []): Promise<LocalApp> {
  const { kubeconfig } = await fleet.workloads[1].addAdministrator(`shard-${shard ?? 'default'}`);
  const [{ user }] = (parse(kubeconfig) as { users: [{ user: { token: string } }] }).users;
  const credential = JSON.stringify({ apiVersion: CREDENTIAL, kind: 'ExecCredential', status: user });
  const folder = await mkdtemp(join(fleet.app('profile-deployer').directory, 'plugin-'));
  await writeFile(join(folder, PLUGIN), `#!/bin/sh\necho '${credential}'\n`, { mode: 0o700 });
  return fleet.addApp('profile-deployer', {
    args: ['--allow-unsafe-kubeconfigs', ...(shard ? [`--shard=${shard}`] : []), ...args],
    env: { PATH: `${folder}:${process.env.PATH}` },
  });
}

/** A tenant on the second workload cluster, whose audit log tells the shards apart. */
export class ShardedTenant extends ProfileTenant {
  readonly #audit: AuditLog;
  readonly #turns: string[] = [];

  private constructor(fleet: TestFleet, namespace: string) {
    super(fleet, namespace, fleet.workloads[1]);
    this.#audit = new AuditLog(this.workload.auditLogPath ?? '');
  }

  static async inShard(fleet: TestFleet, shard: string | undefined): Promise<ShardedTenant> {
    const tenant = new ShardedTenant(fleet, await fleet.hub.freshNamespace());
    const { namespace } = tenant;
    const labels = { tenant: namespace, ...(shard && { [SHARD_LABEL]: shard }) };
    await Promise.all([
      fleet.registry.push(namespace, { name: 'tiny', version: '1.0.0' }),
      fleet.hub.register(tenant, { name: 'dev', namespace, labels }),
    ]);
    return tenant;
  }

  get kubeconfig(): string {
    const config = parse(this.workload.kubeconfig) as { users: [{ user: object }] };
    config.users[0].user = { exec: { apiVersion: CREDENTIAL, command: PLUGIN, interactiveMode: 'Never' } };
    return stringify(config, { lineWidth: 0 });
  }

  async moveTo(shard: string | undefined, kind: Kind<KubeObject> = SveltosCluster): Promise<void> {
    await this.fleet.hub.client.patch(kind, this.named('dev'), {
      metadata: { labels: { [SHARD_LABEL]: shard ?? null } },
    });
  }

  /** Waits until the shards have used the tenant's namespace in just these turns. Any overlap would add one. */
  async tookTurns(...expected: string[]): Promise<void> {
    await eventually(async () => {
      for (const { verb, user } of await this.#audit.take(this.namespace)) {
        const shard = user.username.startsWith(USER) && user.username.slice(USER.length);
        // A watch is logged again when the server notices its end.
        if (shard && verb !== 'watch' && shard !== this.#turns.at(-1)) this.#turns.push(shard);
      }
      expect(this.#turns).toEqual(expected);
    });
  }

  /** The shards that have written to the cluster since `tookTurns` or this last looked. */
  async writers(): Promise<string[]> {
    const writes = (await this.#audit.take(this.namespace)).filter(
      ({ verb }) => !['get', 'list', 'watch'].includes(verb),
    );
    const users = writes.map(({ user }) => user.username).filter((name) => name.startsWith(USER));
    return [...new Set(users.map((name) => name.slice(USER.length)))];
  }

  /** The names and UIDs of Helm's records and of the charts' ConfigMaps. */
  async identities(): Promise<string[]> {
    const where = { namespace: this.namespace, metadataOnly: true };
    const { client } = this.workload;
    const objects = [...(await client.list(Secret, where)), ...(await client.list(ConfigMap, where))];
    return objects.map(({ metadata }) => `${metadata.name} ${metadata.uid}`).sort();
  }

  /** Waits until the cluster's claim is so. Shards go by what follows the common part of their Leases' names. */
  claimed(expected: { holder: string; successor?: string } | undefined): Promise<Lease | undefined> {
    const shardOf = (lease?: string): string | undefined => lease && (lease.split('-shard-')[1] ?? 'default');
    return eventually(async () => {
      const leases = await this.fleet.hub.client.list(Lease, { namespace: SYSTEM_NAMESPACE });
      const claim = leases.find(({ metadata }) =>
        metadata.annotations?.['sharding.beachhead.dev/cluster']?.endsWith(`/${this.namespace}/dev`),
      );
      const successor = shardOf(claim?.metadata.annotations?.['sharding.beachhead.dev/successor']);
      expect(claim && { holder: shardOf(claim.spec.holderIdentity), successor }).toEqual(expected);
      return claim;
    });
  }
}
