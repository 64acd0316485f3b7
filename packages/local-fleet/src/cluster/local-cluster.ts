import { KubeClient, messageOf, type KubeObject } from '@beachhead/core';
import type { AnyObject } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { appendFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { startKubeletStandIn } from '../kubelet/stand-in.ts';
import { installCrds } from '../manifests.ts';
import type { Workspace } from '../processes/workspace.ts';
import {
  etcdPrefixOf,
  startControllerManager,
  startControlPlane,
  type ControlPlane,
  type ControlPlaneOptions,
} from './control-plane.ts';
import type { Etcd } from './etcd.ts';

export interface ClusterOptions extends ControlPlaneOptions {
  /** Installed before the garbage collector starts, which looks for new kinds only twice a minute. */
  crds?: KubeObject[];
  /** Whether the kubelet stand-in runs [true]. */
  kubelet?: boolean;
}

export interface LocalCluster extends ControlPlane {
  /** An administrator's client, closed with the fleet. */
  client: KubeClient;
  /** Ends it before the fleet ends, for good. Its files and its keys go, and with them the history of the fleet's etcd. */
  remove(): Promise<void>;
}

export interface Registration {
  name: string;
  namespace: string;
  kubeconfig: string;
  labels?: Record<string, string>;
}

export async function startCluster(
  workspace: Workspace,
  etcd: Etcd,
  name: string,
  options: ClusterOptions,
): Promise<LocalCluster> {
  const plane = await startControlPlane(workspace, etcd.flags, name, options);
  workspace.signal.throwIfAborted();
  const removed = new AbortController();
  const { signal } = removed;
  setMaxListeners(0, signal);
  workspace.signal.addEventListener('abort', () => removed.abort(workspace.signal.reason));
  const connect = (fieldManager: string): KubeClient => {
    const client = KubeClient.fromKubeconfig(plane.kubeconfig, { fieldManager });
    signal.addEventListener('abort', () => client.close());
    return client;
  };
  const client = connect('local-fleet');
  await installCrds(client, options.crds ?? []);
  const manager = options.controllerManager ? await startControllerManager(workspace, plane) : undefined;
  if (options.kubelet ?? true) {
    startKubeletStandIn(connect('kubelet-stand-in'), signal, (error) => {
      if (!signal.aborted) appendFileSync(join(plane.directory, 'stand-in.log'), `${messageOf(error)}\n`);
    });
  }
  async function remove(): Promise<void> {
    if (signal.aborted) return;
    removed.abort();
    await Promise.all([plane.apiServer.kill(), manager?.kill()]);
    // In this order, since a new cluster may take the directory's name, and with it the keys.
    await etcd.client.purge(etcdPrefixOf(plane.directory));
    await rm(plane.directory, { recursive: true, force: true });
  }
  return { ...plane, client, remove };
}

/** The objects that make a cluster known to a hub: its kubeconfig Secret, then its SveltosCluster. */
export function registrationOf({ name, namespace, kubeconfig, labels }: Registration): AnyObject[] {
  return [
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: `${name}-sveltos-kubeconfig`, namespace },
      data: { kubeconfig: Buffer.from(kubeconfig).toString('base64') },
    },
    {
      apiVersion: 'lib.projectsveltos.io/v1beta1',
      kind: 'SveltosCluster',
      metadata: { name, namespace, labels },
      spec: {},
    },
  ];
}
