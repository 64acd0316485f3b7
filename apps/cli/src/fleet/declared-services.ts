import {
  ClusterProfile,
  ManagedCluster,
  ServiceTemplate,
  stateOf,
  titleOf,
  type ClusterSummary,
} from '@beachhead/core';
import { isGeneratedFrom, OVERRIDDEN, profileNameFor, releaseKeyOf, servicesOf } from '@beachhead/profiles';
import { holdFor, notActedOn, troubleFrom, type Placement, type ServiceReport, type Trouble } from './placement.ts';
import { profileTitleOf, reportsOf } from './profile-releases.ts';
import type { Snapshot } from './snapshot.ts';

type Standing = Pick<ServiceReport, 'state' | 'reason' | 'message'>;

/** The services that a ManagedCluster lists, then those that it is still removing. */
export function declaredServices(
  declaration: ManagedCluster,
  summaries: readonly ClusterSummary[],
  snapshot: Snapshot,
): Placement[] {
  const name = profileNameFor(declaration);
  const stored = snapshot.get(ClusterProfile, { name });
  const profile = stored && isGeneratedFrom(stored, declaration) ? stored : undefined;
  const profileTitle = `${ClusterProfile.kind} ${name}`;
  const summary = summaries.find((candidate) => profileTitleOf(candidate) === profileTitle);
  const evidence = { declaration, profileTitle, profile, summary, reports: reportsOf(profile, summary) };

  const statuses = (declaration.status?.services ?? []).flatMap(({ name, namespace, ...status }) =>
    name && namespace ? { ...status, releaseName: name, releaseNamespace: namespace } : [],
  );
  const statusOf = new Map(statuses.map((status) => [releaseKeyOf(status), status]));
  const listed = new Map(servicesOf(declaration.spec).map((service) => [releaseKeyOf(service), service]));
  const leftovers = statuses.filter((status) => !listed.has(releaseKeyOf(status)));
  const { fresh } = stateOf(ManagedCluster, declaration);

  return [...listed.values(), ...leftovers].map((entry) => {
    const { releaseName, releaseNamespace, template } = entry;
    const { state, version, message, conditions, health, healthMessage } = statusOf.get(releaseKeyOf(entry)) ?? {};
    const reason = state === 'Deployed' ? undefined : conditions?.[0]?.reason;
    const standing: Standing =
      fresh && state && !declaration.metadata.deletionTimestamp
        ? { state: holdFor(reason) ?? state, message, reason }
        : (declarationTroubleOf(declaration) ?? pending(notActedOn('profile-generator', titleOf(declaration))));
    const service = {
      name: releaseName,
      namespace: releaseNamespace,
      declaredBy: titleOf(declaration),
      template,
      version,
      revision: evidence.reports.releases.find((report) => releaseKeyOf(report) === releaseKeyOf(entry))?.revision,
      ...standing,
      overridden: (standing.reason === OVERRIDDEN && !declaration.spec.stopOnConflict) || undefined,
      health,
      healthMessage,
    };
    return { ...evidence, service: { ...service, ...overtaken(service, declaration, snapshot) } };
  });
}

/** Why a ManagedCluster is not Ready as it is now. */
export function declarationTroubleOf(declaration: ManagedCluster): Trouble | undefined {
  const { fresh, ready } = stateOf(ManagedCluster, declaration);
  if (!fresh || !ready) return pending(notActedOn('profile-generator', titleOf(declaration)));
  // A pause is shown apart.
  return ready.status === 'True' || ready.reason === 'Paused' ? undefined : troubleFrom(ready);
}

/** An edit of a template raises no generation of the ManagedCluster, whose status is out of date all the same. */
function overtaken(service: ServiceReport, { metadata }: ManagedCluster, snapshot: Snapshot): Standing | undefined {
  const template = snapshot.get(ServiceTemplate, { namespace: metadata.namespace, name: service.template ?? '' });
  if (!template) return undefined;
  if (!stateOf(ServiceTemplate, template).fresh) return pending(notActedOn('template-resolver', titleOf(template)));
  const { valid, chartVersion = service.version } = template.status ?? {};
  if (service.state !== 'Deployed' || (valid && chartVersion === service.version)) return undefined;
  return pending(notActedOn('profile-generator', titleOf(template)));
}

function pending(message: string): Trouble {
  return { state: 'Pending', reason: 'Progressing', message };
}
