import {
  AGENT_LABEL,
  BOOTSTRAP_ACCOUNT,
  CLUSTER_ANNOTATION,
  type ClusterIdentity,
  formatIdentity,
  hubNamespaceOf,
  parseIdentity,
  subjectOf,
} from '@beachhead/agents';
import {
  type Binding,
  ClusterRoleBinding,
  type Kind,
  type KubeObject,
  Namespace,
  type ObjectName,
  RBAC_GROUP,
  RoleBinding,
} from '@beachhead/core';

/** An object of that kind and name, marked as the cluster's and, if namespaced, in the cluster's hub namespace. */
export function markedObject(cluster: ClusterIdentity, kind: Kind, name: string): KubeObject {
  const namespace = hubNamespaceOf(cluster);
  return {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: {
      name,
      ...(kind.namespaced && { namespace }),
      labels: { [AGENT_LABEL]: namespace },
      annotations: { [CLUSTER_ANNOTATION]: formatIdentity(cluster) },
    },
  };
}

export function namespaceFor(cluster: ClusterIdentity): Namespace {
  return markedObject(cluster, Namespace, hubNamespaceOf(cluster));
}

/** Either the label or the annotation is enough, so that the other can be restored. */
export function isMarkedFor(cluster: ClusterIdentity, { metadata }: KubeObject): boolean {
  return (
    metadata.labels?.[AGENT_LABEL] === hubNamespaceOf(cluster) ||
    metadata.annotations?.[CLUSTER_ANNOTATION] === formatIdentity(cluster)
  );
}

/**
 * The cluster that an object was made for. The annotation counts only if the object is in that cluster's hub namespace
 * or, if cluster-scoped, is named after it.
 */
export function clusterBehind({ metadata }: KubeObject): ClusterIdentity | undefined {
  const cluster = parseIdentity(metadata.annotations?.[CLUSTER_ANNOTATION]);
  return cluster && hubNamespaceOf(cluster) === (metadata.namespace ?? metadata.name) ? cluster : undefined;
}

export function agentBindingFor(cluster: ClusterIdentity): Binding {
  return roleBinding(cluster, 'beachhead-cluster-agent', agentGroups(cluster));
}

export function publisherBindingFor(cluster: ClusterIdentity, deployer: ObjectName): Binding {
  return roleBinding(cluster, 'beachhead-order-publisher', [{ kind: 'ServiceAccount', ...deployer }]);
}

/** One for each cluster: a group that all agents shared would leave a removed cluster able to file requests. */
export function requesterBindingFor(cluster: ClusterIdentity): Binding {
  const namespace = hubNamespaceOf(cluster);
  return {
    ...markedObject(cluster, ClusterRoleBinding, namespace),
    roleRef: clusterRole('beachhead-certificate-requester'),
    subjects: [...agentGroups(cluster), { kind: 'ServiceAccount', name: BOOTSTRAP_ACCOUNT, namespace }],
  };
}

function roleBinding(cluster: ClusterIdentity, role: string, subjects: Binding['subjects']): Binding {
  return { ...markedObject(cluster, RoleBinding, role), roleRef: clusterRole(role), subjects };
}

function clusterRole(name: string): Binding['roleRef'] {
  return { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name };
}

function agentGroups(cluster: ClusterIdentity): NonNullable<Binding['subjects']> {
  return subjectOf(cluster).groups.map((name) => ({ apiGroup: RBAC_GROUP, kind: 'Group', name }));
}
