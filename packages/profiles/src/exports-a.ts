export { candidatesFor, findProfile, isCurrent } from './reconcile/clusters/candidates.ts';
export { clustersLosing, hasLostItsFleet } from './reconcile/clusters/leaving-clusters.ts';
export {
  clusterKeyOf,
  clusterNameOf,
  clusterOfSummary,
  kindOfCluster,
  kindOfProfile,
  profileKeyOf,
  shortenedName,
  SUMMARIES_BY_CLUSTER,
  SUMMARIES_BY_PROFILE,
  summaryNameOf,
} from './reconcile/clusters/object-keys.ts';
export { twinClaimsOn } from './reconcile/clusters/twin-claims.ts';
export {
  applyProfile,
  type DeclarationGroup,
  removeProfile,
  summariesOf,
  yieldProfile,
} from './reconcile/declarations/generated-profile.ts';
export {
  applyProxyProfile,
  isHeldByCaaph,
  keepProxySources,
  removeProxyProfile,
} from './reconcile/declarations/proxy-profile.ts';
export { chartStatusOf, checkTemplate, invalidBecause } from './reconcile/templates/check-template.ts';
export { type ChartFacts, chartFactsOf } from './reconcile/templates/describe-template.ts';
export { provideTemplates } from './reconcile/templates/provide-templates.ts';
export { hasOwnRepository, resolveChart } from './reconcile/templates/resolve-chart.ts';
export { type TemplateGroup, templateGroupsOf } from './reconcile/templates/template-group.ts';
export { type WritingPass } from './reconcile/writing-pass.ts';
export { REMOVAL_LEDGER, type RemovalBudget } from './removals/removal-budget.ts';
export { stagesOf } from './rollout/stages.ts';
