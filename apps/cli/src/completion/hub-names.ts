import { CapiCluster, Namespace, SveltosCluster, unlessAborted, withDeadline } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';
import { chooseSubjects, parseKindName, readHub } from '@beachhead/fleet';
import { connectToHub, type HubOptions } from '../hub-options.ts';
import type { Question } from './candidates.ts';

/** Short, because the shell is blocked while it waits. */
const PATIENCE = 2000;

/** Returns no names if the hub is unreachable, refuses or is slow. */
export function namesOnHub(question: Question, options: HubOptions): Promise<string[]> {
  return withDeadline(PATIENCE, undefined, (signal) => unlessAborted(ask(question, options, signal), signal)).then(
    (names) => names.sort(),
    () => [],
  );
}

async function ask(question: Question, options: HubOptions, signal: AbortSignal): Promise<string[]> {
  const { client, scope } = await connectToHub(options);
  const list = async (kinds: readonly Kind[]): Promise<KubeObject['metadata'][]> => {
    const lists = await Promise.allSettled(
      kinds.map(async (wanted) => {
        const kind = await client.locate(wanted);
        return kind
          ? client.list(kind, { namespace: kind.namespaced ? scope : undefined, metadataOnly: true, signal })
          : [];
      }),
    );
    return lists.flatMap((one) => (one.status === 'fulfilled' ? one.value.map(({ metadata }) => metadata) : []));
  };
  const namesOf = async (kinds: readonly Kind[]): Promise<string[]> => (await list(kinds)).map(({ name }) => name);

  switch (question.about) {
    case 'namespaces':
      return namesOf([Namespace]);
    case 'clusters':
      return namesOf([SveltosCluster, CapiCluster]);
    case 'objects':
      return namesOf(parseKindName(`${question.word}/any`)?.kinds ?? []);
    case 'labels':
      return (await list([SveltosCluster, CapiCluster])).flatMap(({ labels = {} }) =>
        Object.entries(labels).map(([key, value]) => `${key}=${value}`),
      );
    case 'services': {
      const { cluster } = question;
      const within = cluster?.includes('/') ? cluster.split('/')[0] : scope;
      const snapshot = await readHub({ client, scope: within }, { signal });
      const { clusters } = chooseSubjects(snapshot, within, { names: cluster ? [cluster] : [] });
      return clusters.flatMap(({ placements }) => placements.map(({ service }) => service.name));
    }
  }
}
