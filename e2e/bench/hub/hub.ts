import type { Scenario } from '../scenario.ts';
import { managedClusters, multiClusterService } from './declarations.ts';
import { measureGrowth } from './growth.ts';
import { measureUnreferenced } from './unreferenced.ts';

export const hub: Scenario = {
  'managed-clusters': (_, { scale }) => measureGrowth(managedClusters(), scale),
  'multi-cluster-service': (_, { scale }) => measureGrowth(multiClusterService(), scale),
  unreferenced: (_, { scale }) => measureUnreferenced(scale),
};
