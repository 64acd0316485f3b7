import { ConfigMap, kindAt, Secret, type AnyObject, type Kind } from '@beachhead/core';
import { deepStrictEqual } from 'node:assert';
import { AuditLog, isWrite } from '../harness/audit-log.ts';
import type { TestCluster } from '../harness/cluster.ts';
import { objectsOfAddOn } from './add-on-chart.ts';

const KINDS = [
  ConfigMap,
  kindAt({ apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true }),
  kindAt({ apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments', namespaced: true }),
] as Kind<AnyObject>[];

interface Shown {
  data?: { message?: string; version?: string };
  spec?: { template?: { metadata?: { annotations?: { message?: string } } } };
}

/** Knows which releases are wanted in a namespace, and holds the cluster to that. */
export class InvariantChecker {
  /** The value of `message`, by release. */
  readonly wanted: Map<string, string> = new Map();
  /** How many writes the deployer or the agent had asked for there when the audit log was last read. */
  writes = 0;
  readonly #cluster: TestCluster;
  readonly #namespace: string;
  readonly #username: string;
  readonly #audit: AuditLog;
  readonly #versions = new Map<string, string>();
  readonly #uids = new Map<string, string | undefined>();

  constructor(cluster: TestCluster, namespace: string, username: string) {
    this.#cluster = cluster;
    this.#namespace = namespace;
    this.#username = username;
    this.#audit = new AuditLog(cluster.auditLogPath ?? '');
  }

  /** Without a message, the release is no longer wanted. */
  async want(release: string, message: string | undefined, version = '1.0.0'): Promise<void> {
    await this.expectNothingLost();
    this.#versions.set(release, version);
    if (message === undefined) this.wanted.delete(release);
    else this.wanted.set(release, message);
    const wanted = this.#wantedObjects();
    for (const name of this.#uids.keys()) if (!wanted.includes(name)) this.#uids.delete(name);
  }

  /** Drift repair would hide a loss from all but this and the UIDs. */
  async readAuditLog(): Promise<void> {
    const requests = await this.#audit.take(this.#username);
    const writes = requests.filter((request) => isWrite(request) && request.objectRef?.namespace === this.#namespace);
    this.writes += writes.length;
    const deleted = writes.filter(({ verb }) => verb.startsWith('delete'));
    const names = deleted.map(({ objectRef }) => `${objectRef?.resource}/${objectRef?.name}`);
    const wanted = this.#wantedObjects();
    this.#expect(
      'deleted though wanted',
      names.filter((name) => wanted.includes(name)),
      [],
    );
  }

  async expectNothingLost(): Promise<void> {
    await this.readAuditLog();
    const live = await this.#liveObjects();
    const lost = [...this.#uids].filter(([name, uid]) => live.get(name)?.metadata.uid !== uid);
    this.#expect('lost or replaced', lost, []);
    for (const name of this.#wantedObjects()) if (live.has(name)) this.#uids.set(name, live.get(name)?.metadata.uid);
  }

  /** The cluster has the wanted releases at their values, and no other release or object. */
  async expectConverged(): Promise<void> {
    const deployed = [...this.wanted.keys()].map((release) => [release, 'deployed']);
    this.#expect('releases', [...(await this.statuses())].sort(), deployed.sort());
    const live = await this.#liveObjects();
    this.#expect('objects', [...live.keys()].sort(), this.#wantedObjects().sort());
    const shown = (name: string): Shown => (live.get(name) ?? {}) as Shown;
    for (const [release, message] of this.wanted) {
      for (const suffix of ['', '-a', '-b', '-c']) {
        this.#expect(release + suffix, shown(`configmaps/${release}${suffix}`).data?.message, message);
      }
      const { annotations } = shown(`deployments/${release}`).spec?.template?.metadata ?? {};
      this.#expect(`Pods of ${release}`, annotations?.message, message);
      this.#expect(`version of ${release}`, shown(`configmaps/${release}`).data?.version, this.#versions.get(release));
    }
  }

  /** The status on the latest record of each release. */
  async statuses(): Promise<Map<string | undefined, string | undefined>> {
    const which = { namespace: this.#namespace, labelSelector: 'owner=helm', metadataOnly: true };
    const records = (await this.#cluster.client.list(Secret, which)).map(({ metadata }) => metadata.labels ?? {});
    records.sort((a, b) => Number(a.version) - Number(b.version));
    return new Map(records.map(({ name, status }) => [name, status]));
  }

  // The soak runs without jest.
  #expect(what: string, found: unknown, wanted: unknown): void {
    const label = `${this.#cluster.name}: ${what}`;
    deepStrictEqual({ [label]: found }, { [label]: wanted });
  }

  #wantedObjects(): string[] {
    return [...this.wanted].flatMap(([release, message]) => objectsOfAddOn(release, message));
  }

  async #liveObjects(): Promise<Map<string, AnyObject>> {
    const lists = KINDS.map(async (kind) => {
      const objects = await this.#cluster.client.list(kind, { namespace: this.#namespace });
      return objects.map((object) => [`${kind.plural}/${object.metadata.name}`, object] as const);
    });
    return new Map((await Promise.all(lists)).flat());
  }
}
