import type { DefinedKind } from '../schema/define-kind.ts';
import { ReleaseHistory } from './beachhead/release-history.ts';
import { ReleaseOrder } from './beachhead/release-order.ts';
import { HelmChartProxy } from './caaph/helm-chart-proxy.ts';
import { ManagedCluster } from './hmc/managed-cluster.ts';
import { MultiClusterService } from './hmc/multi-cluster-service.ts';
import { ServiceTemplateChain } from './hmc/service-template-chain.ts';
import { ServiceTemplate } from './hmc/service-template.ts';
import { ClusterDeployment } from './k0rdent/cluster-deployment.ts';
import { K0rdentMultiClusterService } from './k0rdent/multi-cluster-service.ts';
import { K0rdentServiceTemplateChain } from './k0rdent/service-template-chain.ts';
import { K0rdentServiceTemplate } from './k0rdent/service-template.ts';
import { HelmDog } from './siji/helm-dog.ts';
import { LocalChart } from './siji/local-chart.ts';
import { Bucket } from './sources/bucket.ts';
import { GitRepository } from './sources/git-repository.ts';
import { HelmChart } from './sources/helm-chart.ts';
import { HelmRepository } from './sources/helm-repository.ts';
import { OCIRepository } from './sources/oci-repository.ts';
import { StatusReport } from './status-sync/status-report.ts';
import { StatusSync } from './status-sync/status-sync.ts';
import { ClusterSummary } from './sveltos/cluster-summary.ts';
import { ClusterProfile, Profile } from './sveltos/profile.ts';
import { SveltosCluster } from './sveltos/sveltos-cluster.ts';

/** Every kind that has a CRD in crds/. */
export const definedKinds: readonly DefinedKind[] = [
  ServiceTemplate,
  ServiceTemplateChain,
  ManagedCluster,
  MultiClusterService,
  K0rdentServiceTemplate,
  K0rdentServiceTemplateChain,
  ClusterDeployment,
  K0rdentMultiClusterService,
  HelmRepository,
  GitRepository,
  Bucket,
  OCIRepository,
  HelmChart,
  ClusterProfile,
  Profile,
  ClusterSummary,
  SveltosCluster,
  HelmChartProxy,
  ReleaseOrder,
  ReleaseHistory,
  StatusSync,
  StatusReport,
  LocalChart,
  HelmDog,
];
