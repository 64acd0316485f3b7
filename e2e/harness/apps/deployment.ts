import type { AnyObject } from '@beachhead/core';
import { podSettingsOf, readManifests, type AppName, type PodSettings } from '@beachhead/local-fleet';
import { ROOT } from '../root.ts';

/** What `deploy/<app>/` gives an app's process. */
export interface AppDeployment extends PodSettings {
  name: string;
  namespace: string;
  /** The ServiceAccount, its roles and their bindings. */
  access: AnyObject[];
}

export async function readDeployment(app: AppName, home?: string, root: string = ROOT): Promise<AppDeployment> {
  const objects = await readManifests(`${root}deploy/${app}`);
  for (const { metadata, subjects = [] } of home ? objects : []) {
    for (const named of [metadata, ...(subjects as { namespace?: string }[])]) named.namespace &&= home;
  }
  const deployment = objects.find(({ kind }) => kind === 'Deployment');
  if (!deployment) throw new Error(`deploy/${app} has no Deployment`);
  const { name, namespace = 'default' } = deployment.metadata;
  return {
    name,
    namespace,
    ...podSettingsOf(deployment),
    access: objects.filter(({ kind = '' }) => /^(ServiceAccount|(Cluster)?Role(Binding)?)$/.test(kind)),
  };
}
