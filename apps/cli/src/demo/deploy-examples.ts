import type { AnyObject } from '@beachhead/core';
import { applyManifest, readManifests } from '@beachhead/local-fleet';
import { EXAMPLES } from '../installation.ts';
import { awaitDeployment } from '../wait/await-deployment.ts';
import { NAMESPACE, type DemoFleet } from './demo-fleet.ts';
import type { Progress } from './progress.ts';

const EXAMPLE_REGISTRY = 'registry.example:5000';
export const LIMIT_MS = 180_000;

/** Applies the examples, and reports on their services until all are deployed. */
export async function deployExamples(fleet: DemoFleet, progress: Progress): Promise<void> {
  for (const object of await readExamples(EXAMPLES, fleet)) {
    await applyManifest(fleet.hub.client, object, NAMESPACE);
    progress.done(`${object.kind} ${object.metadata.name}`);
  }
  progress.heading('Waiting for the services');
  await waitUntilReady(fleet, (line) => progress.lines([line]));
}

/** Reads the example manifests, with the demo's registry in place of the one that they name. */
export async function readExamples(folder: string, { registry }: DemoFleet): Promise<AnyObject[]> {
  const text = JSON.stringify(await readManifests(folder));
  return JSON.parse(text.replaceAll(EXAMPLE_REGISTRY, registry.host)) as AnyObject[];
}

export async function waitUntilReady({ hub, apps }: DemoFleet, tell: (line: string) => void): Promise<void> {
  const { failure } = await awaitDeployment({ client: hub.client, scope: NAMESPACE }, { timeout: LIMIT_MS }, tell);
  if (!failure) return;
  const logs = apps.map((app) => `The end of the log of ${app.name}:\n${app.log(10)}`);
  throw new Error([failure, ...logs].join('\n\n'));
}
