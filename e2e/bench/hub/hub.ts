import type { Scenario } from '../scenario.ts';
import { managedClusters, multiClusterService } from './declarations.ts';
import { measureGrowth } from './growth.ts';
import { measureUnreferenced } from './unreferenced.ts';

export const hub: Scenario = {
  'managed-clusters': (_, round) => measureGrowth(managedClusters(), round),
  'multi-cluster-service': (_, round) => measureGrowth(multiClusterService(), round),
  unreferenced: (_, { scale }) => measureUnreferenced(scale),
};
