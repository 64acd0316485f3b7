import { createLogger, podKubeconfig, ServiceAccount } from '@beachhead/core';
import { LocalFleet, locateProgram } from '@beachhead/local-fleet';
import { releaseKeyOf, requestDigestOf } from '@beachhead/profiles';
import { ClusterDriver, HelmPool } from '@beachhead/releases';
import { afterAll, expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { eventually, packChart, useFleet } from '../../harness/index.ts';

const [workload] = useFleet({ apps: [] }).workloads;
const local = await LocalFleet.create();
afterAll(() => local.close());

test("drives a cluster with a Pod's token and CA files, also after the token is replaced", async () => {
  const { directory } = local;
  const namespace = await workload.freshNamespace();
  async function mountTokenOf(account: string): Promise<string> {
    const { kubeconfig } = await workload.addAdministrator(account);
    const { token } = parse(kubeconfig).users[0].user;
    await writeFile(join(directory, 'token'), token);
    return token;
  }
  const first = await mountTokenOf(`${namespace}-first`);
  await writeFile(join(directory, 'ca.crt'), workload.addressVia().ca);
  const { archive, digest } = await packChart({ name: 'tiny' });
  const path = join(directory, 'tiny.tgz');
  await writeFile(path, archive);

  const pool = new HelmPool({ program: await locateProgram('helm'), directory, busy: 1, perCluster: 1 });
  const driver = new ClusterDriver({ pool, log: createLogger({ level: 'error', format: 'json' }), onChange() {} });
  async function deploy(revision: number): Promise<void> {
    const chart = { repositoryURL: 'oci://charts.example', name: 'tiny', version: '1.0.0', digest };
    const request = { releaseName: 'a', releaseNamespace: namespace, chart, values: { revision }, options: {} };
    const release = { ...request, digest: requestDigestOf(request), owner: 'test', rivals: [], once: false };
    const source = { fingerprint: digest, open: () => Promise.resolve({ path, digest, version: '1.0.0' }) };
    const key = releaseKeyOf(release);
    driver.follow({ releases: [release], removals: [] }, new Map([[key, source]]));
    await eventually(() => expect(driver.statusOf(key)).toMatchObject({ state: 'Done', seen: { revision } }));
  }

  try {
    const { hostname, port } = new URL(workload.client.server);
    driver.connect(podKubeconfig(hostname, port, directory));
    await deploy(1);
    await mountTokenOf(`${namespace}-second`);
    await workload.client.delete(ServiceAccount, { namespace: 'kube-system', name: `${namespace}-first` });
    // The API server goes on accepting a token for some seconds after its account is gone.
    await eventually(async () => {
      const review = {
        method: 'POST',
        path: '/apis/authentication.k8s.io/v1/tokenreviews',
        body: { spec: { token: first } },
      };
      expect((await workload.client.request<{ status: object }>(review)).status).not.toMatchObject({
        authenticated: true,
      });
    });
    await deploy(2);
  } finally {
    await driver.stop({ drain: false });
  }
});
