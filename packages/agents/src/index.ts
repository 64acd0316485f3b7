// Who an agent is, and how it proves that
export {
  AGENT_LABEL,
  AGENT_LEASE,
  BOOTSTRAP_ACCOUNT,
  CLUSTER_ANNOTATION,
  formatIdentity,
  hubNamespaceOf,
  identityOf,
  parseIdentity,
  subjectOf,
} from './identity.ts';
export type { AgentSubject, ClusterIdentity } from './identity.ts';
export {
  AGENT_SIGNER,
  AGENT_USAGES,
  certificateRequestFor,
  CertificateSigningRequest,
  requestStateOf,
} from './access/certificate-request.ts';
export type { RequestState } from './access/certificate-request.ts';
export { HUB_TRUST, HUB_TRUST_KEY } from './identity.ts';

// Joining a hub
export { BOOTSTRAP_SECRET, HUB_SECRET, isHubUrl, readBootstrap } from './bootstrap/bootstrap-secret.ts';
export type { Bootstrap, HubAddress } from './bootstrap/bootstrap-secret.ts';
export { agentLeaseOf, awaitManager, enrolCluster, type Enrolment, MOVE_ANNOTATION } from './bootstrap/enrolment.ts';
export { mintBootstrap, SHORTEST_TOKEN_TTL } from './bootstrap/mint-bootstrap.ts';
export { AGENT_NAME, AGENT_OBJECT_LABELS } from './manifest/agent-deployment.ts';
export { agentBindingName, agentManifest } from './manifest/agent-manifest.ts';
export { agentValues, type AgentValues, DEFAULT_AGENT_VALUES, readAgentValues } from './manifest/agent-values.ts';
export { INSTALL_ANNOTATION, type InstallRecord, installRecordOf } from './install-record.ts';

// Orders and their reports
export { boundReport } from './orders/bound-report.ts';
export { chunkNamesOf, chunksOf, type Parcel, PARCEL_LABEL, parcelOf, readParcel, stemOf } from './orders/parcel.ts';
export {
  ORDER_NAME,
  orderIn,
  orderSpecOf,
  packExtras,
  packValues,
  unpackExtras,
  parcelsOf,
  publishedStepsIn,
  unpackRelease,
} from './orders/published-order.ts';
export type { PublishedOrder, PublishedRelease, PublishedRemoval, PublishedStep } from './orders/published-order.ts';
export { type AgentState, OBSERVATION_ID, orderReportOf, releaseStatusIn } from './orders/report.ts';
export { agentValuesFor, VALUES_ANNOTATION } from './manifest/agent-values.ts';

// Status sync
export { type CompiledQuery, compileQuery, refuseSecrets } from './sync/compile-query.ts';
export { type ExtractedFields, extractFields } from './sync/extract-fields.ts';
export { fitObjects, REPORT_BYTES } from './sync/extract-fields.ts';
export { plainText } from './sync/extract-fields.ts';
export { selectorText } from './sync/compile-query.ts';

// Earlier names and shapes
export { type AgentFindings, reportOf, statusIn, type StepStatus } from './deprecated.ts';
