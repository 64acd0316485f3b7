import { keyOf, messageOf, type KubeClient } from '@beachhead/core';
import {
  chooseSubjects,
  NAMEABLE_KINDS,
  parseClusterSelector,
  readHub,
  spansNamespaces,
  wordsFor,
} from '@beachhead/fleet';
import type { Choice, FleetCluster, Snapshot } from '@beachhead/fleet';
import { InvalidArgumentError, Option } from 'commander';
import { connectToHub, type HubAccess, type HubOptions } from './hub-options.ts';

export type ChoiceOptions = HubOptions & Pick<Choice, 'selector' | 'chart'>;

export const KIND_NAME_HELP: string = `KIND/NAME, where KIND is one of ${wordsFor(NAMEABLE_KINDS).join(', ')}`;

export function selectorOption(): Option {
  const option = new Option('-l, --selector <labels>', 'only the clusters with these labels, such as env=prod,!legacy');
  return option.argParser((text) => {
    try {
      parseClusterSelector(text);
      return text;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

/** The scope to read and the selection within it. A cluster-scoped object covers all namespaces, unless -n is given. */
export function choiceOf<T extends HubAccess>(
  hub: T,
  names: readonly string[],
  { namespace, selector, chart }: ChoiceOptions,
): { hub: T; choice: Choice } {
  const scope = namespace === undefined && !chart && spansNamespaces(names) ? undefined : hub.scope;
  return { hub: { ...hub, scope }, choice: { names, selector, chart, namespace: hub.scope } };
}

/** Reads the hub, and finds the one cluster that `NAME` or `NAMESPACE/NAME` stands for. */
export async function readNamedCluster(
  name: string,
  options: HubOptions,
): Promise<{ client: KubeClient; snapshot: Snapshot; cluster: FleetCluster }> {
  const { client, scope: given } = await connectToHub(options);
  const scope = name.includes('/') ? name.slice(0, name.indexOf('/')) : given;
  const snapshot = await readHub({ client, scope });
  const { clusters } = chooseSubjects(snapshot, scope, { names: [name] });
  const [cluster] = clusters;
  if (cluster && clusters.length === 1) return { client, snapshot, cluster };
  throw new Error(`several clusters are named "${name}". Choose one of ${clusters.map(keyOf).join(', ')}.`);
}
