import { ClusterProfile, stateOf, titleOf, type ClusterSummary } from '@beachhead/core';
import { apiOf, isGeneratedFrom, OVERRIDDEN, profileNameFor, releaseKeyOf } from '@beachhead/profiles';
import type { ClusterDeclaration } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { declarationStateOf, statusOf, wantedServicesOf } from './declarations.ts';
import {
  driftIn,
  holdFor,
  notActedOn,
  statusFailureFrom,
  type PlacedService,
  type ServiceReport,
  type StatusFailure,
} from './placement.ts';
import { profileTitleOf, reportsOf } from './profile-releases.ts';

type ServiceOutcome = Pick<ServiceReport, 'state' | 'reason' | 'message'>;

/** The services that a ManagedCluster or ClusterDeployment lists, then those that it is still removing. */
export function declaredServices(
  declaration: ClusterDeclaration,
  summaries: readonly ClusterSummary[],
  snapshot: Snapshot,
): PlacedService[] {
  const name = profileNameFor(declaration);
  const stored = snapshot.get(ClusterProfile, { name });
  const profile = stored && isGeneratedFrom(stored, declaration) ? stored : undefined;
  const profileTitle = `${ClusterProfile.kind} ${name}`;
  const summary = summaries.find((candidate) => profileTitleOf(candidate) === profileTitle);
  const evidence = { declaration, profileTitle, profile, summary, reports: reportsOf(profile, summary) };

  const statuses = (statusOf(declaration).services ?? []).flatMap(({ name, namespace, ...status }) =>
    name && namespace ? { ...status, releaseName: name, releaseNamespace: namespace } : [],
  );
  const statusByKey = new Map(statuses.map((status) => [releaseKeyOf(status), status]));
  const listed = new Map(wantedServicesOf(declaration).map((service) => [releaseKeyOf(service), service]));
  const leftovers = statuses.filter((status) => !listed.has(releaseKeyOf(status)));
  const { fresh } = declarationStateOf(declaration);
  const goesOn =
    'stopOnConflict' in declaration.spec
      ? !declaration.spec.stopOnConflict
      : profile?.spec.continueOnConflict !== false;

  return [...listed.values(), ...leftovers].map((entry) => {
    const { releaseName, releaseNamespace } = entry;
    const status = statusByKey.get(releaseKeyOf(entry));
    const { state, version, message, conditions, health, healthMessage } = status ?? {};
    // While it steps through a chain, a service runs another template than the one it names.
    const template = (fresh && status?.template) || entry.template;
    const reason = state === 'Deployed' ? undefined : (conditions ? conditions[0] : status)?.reason;
    const outcome: ServiceOutcome =
      fresh && state && !declaration.metadata.deletionTimestamp
        ? { state: holdFor(reason) ?? state, message, reason }
        : (declarationFailureOf(declaration) ?? pending(notActedOn('profile-generator', titleOf(declaration))));
    const report = evidence.reports.releases.find((one) => releaseKeyOf(one) === releaseKeyOf(entry));
    const service = {
      name: releaseName,
      namespace: releaseNamespace,
      declaredBy: titleOf(declaration),
      template,
      version,
      revision: report?.revision,
      ...outcome,
      overridden: (outcome.reason === OVERRIDDEN && goesOn) || undefined,
      health,
      healthMessage,
      drift: driftIn(report),
    };
    return { ...evidence, service: { ...service, ...staleOutcomeOf(service, declaration, snapshot) } };
  });
}

/** Why a declaration is not Ready as it is now. */
export function declarationFailureOf(declaration: ClusterDeclaration): StatusFailure | undefined {
  const { fresh, ready } = declarationStateOf(declaration);
  if (!fresh || !ready) return pending(notActedOn('profile-generator', titleOf(declaration)));
  // A pause is reported separately.
  return ready.status === 'True' || ready.reason === 'Paused' ? undefined : statusFailureFrom(ready);
}

/** Detects a status that an edit of the template has made stale, which the declaration's generation does not show. */
function staleOutcomeOf(
  service: ServiceReport,
  declaration: ClusterDeclaration,
  snapshot: Snapshot,
): ServiceOutcome | undefined {
  const kind = apiOf(declaration).template;
  const template = snapshot.get(kind, { namespace: declaration.metadata.namespace, name: service.template ?? '' });
  if (!template) return undefined;
  if (!stateOf(kind, template).fresh) return pending(notActedOn('template-resolver', titleOf(template)));
  const { valid, chartVersion = service.version } = template.status ?? {};
  if (service.state !== 'Deployed' || (valid && chartVersion === service.version)) return undefined;
  return pending(notActedOn('profile-generator', titleOf(template)));
}

function pending(message: string): StatusFailure {
  return { state: 'Pending', reason: 'Progressing', message };
}
