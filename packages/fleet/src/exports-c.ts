export { type DeclarationReport } from './status/named-objects.ts';
export { NothingChosen, parseClusterSelector, spansNamespaces } from './status/subjects.ts';
export { NAMEABLE_KINDS, parseKindName, wordsFor } from './text/kind-words.ts';
export { serviceVersionsOf, type ServiceVersions, type VersionGroup } from './status/service-versions.ts';
export { importReleases, type ClusterImport, type ImportRequest } from './import/import-releases.ts';
