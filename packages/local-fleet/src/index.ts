// A fleet and its members
export { LocalFleet } from './fleet.ts';
export type { ClusterOptions, LocalCluster } from './cluster/local-cluster.ts';
export { registrationOf } from './cluster/local-cluster.ts';
export type { LocalRegistry } from './registry.ts';
export { APP_NAMES, type AppName, HUB_APPS, type LocalApp, MAIN_APPS } from './app.ts';
export { CertificateAuthority, type KeyPair } from '@beachhead/certificates';

// Manifests, and what a Pod would be given
export { applyManifest, installCrds, parseManifests, readManifests } from './manifests.ts';
export { accountKubeconfig, type PodSettings, podSettingsOf } from './pod.ts';

// Programs and processes
export { PROGRAM_NAMES } from './programs/catalog.ts';
export { locateProgram } from './programs/locate.ts';
export { executablesOn } from './programs/search-path.ts';
export type { Daemon } from './processes/daemon.ts';
export { freePort } from './processes/daemon.ts';
export { helmEnvironment } from './helm.ts';
