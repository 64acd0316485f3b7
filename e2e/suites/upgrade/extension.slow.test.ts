import { findCondition, ServiceTemplate } from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { useExtension } from '../../fixtures/extension.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { ROOT, useFleet } from '../../harness/index.ts';

// As deep as the example was, since it imports files of template-resolver by their paths.
const FOLDER = `${ROOT}dist/released-resolver`;

const fleet = useFleet({ apps: ['source-fetcher'] });
const { hub } = fleet;
const startResolver = useExtension(FOLDER, hub);
afterAll(() => rmSync(FOLDER, { recursive: true, force: true }));

test('an extension that was written against the first release still builds and runs', async () => {
  const source = execFileSync('git', ['show', '9afbeb7:examples/pinning-resolver/src/main.ts'], { cwd: ROOT });
  mkdirSync(`${FOLDER}/src`, { recursive: true });
  writeFileSync(`${FOLDER}/src/main.ts`, source);
  startResolver();

  const tenant = await ServiceTenant.create(fleet);
  await tenant.publish('tiny', '1.0.0');
  const template = tenant.named('tiny-1.0.0');
  await hub.waitFor(ServiceTemplate, template, ({ status }) => status?.valid === true);

  await hub.client.patch(ServiceTemplate, template, { spec: { helm: { chartVersion: '^1.0.0' } } });
  await hub.waitFor(ServiceTemplate, template, ({ status }) => {
    expect(findCondition(status.conditions, 'Stalled')).toMatchObject({ reason: 'VersionNotPinned' });
  });
});
