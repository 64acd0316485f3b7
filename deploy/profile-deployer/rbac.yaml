apiVersion: v1
kind: ServiceAccount
metadata:
  name: beachhead-profile-deployer
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: beachhead-profile-deployer
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
rules:
  # patch sets the finalizer and the beachhead.dev/status annotation.
  - apiGroups: [config.projectsveltos.io]
    resources: [clusterprofiles, profiles]
    verbs: [get, list, watch, patch]
  - apiGroups: [config.projectsveltos.io]
    resources: [clustersummaries]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [config.projectsveltos.io]
    resources: [clusterprofiles/status, profiles/status, clustersummaries/status]
    verbs: [patch]
  - apiGroups: [lib.projectsveltos.io]
    resources: [sveltosclusters]
    verbs: [get, list, watch, patch]
  - apiGroups: [lib.projectsveltos.io]
    resources: [sveltosclusters/status]
    verbs: [patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [get, list, watch]
  # For templates that read a Cluster's control plane or infrastructure. Each provider has kinds of its own.
  - apiGroups: [controlplane.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
    resources: ['*']
    verbs: [get, list, watch]
  - apiGroups: [beachhead.dev]
    resources: [releasehistories]
    verbs: [get, create, update]
  # Pull mode. agent-manager grants the right to write orders and parcels, in each cluster's hub namespace alone.
  - apiGroups: [beachhead.dev]
    resources: [releaseorders]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [beachhead-agent]
    verbs: [get, list, watch]
  # An event needs the UID of the object that it is about.
  - apiGroups: [hmc.mirantis.com]
    resources: [managedclusters, multiclusterservices]
    verbs: [get]
  - apiGroups: [k0rdent.mirantis.com]
    resources: [clusterdeployments, multiclusterservices]
    verbs: [get]
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [helmchartproxies]
    verbs: [get]
  # Its UID tells this hub from another that manages the same cluster.
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmcharts]
    verbs: [list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, buckets, ocirepositories]
    verbs: [get, list, watch]
  # Kubeconfigs, registry credentials, values, patches and manifests. Only metadata is watched, but RBAC cannot say so.
  - apiGroups: ['']
    resources: [configmaps, secrets]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: beachhead-profile-deployer
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: beachhead-profile-deployer
subjects:
  - kind: ServiceAccount
    name: beachhead-profile-deployer
    namespace: beachhead-system
---
# What templateResourceRefs may read besides. Kubernetes fills it from the ClusterRoles that have this label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: beachhead-template-resources
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        beachhead.dev/aggregate-to-deployer: 'true'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: beachhead-template-resources
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: beachhead-template-resources
subjects:
  - kind: ServiceAccount
    name: beachhead-profile-deployer
    namespace: beachhead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: beachhead-profile-deployer
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
rules:
  # Its own Lease, those of the other shards, and one claim for each cluster of a named shard.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
  # The removal guard's count. RBAC cannot narrow a create to one name.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [create]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [beachhead-removals]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: beachhead-profile-deployer
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-deployer
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: beachhead-profile-deployer
subjects:
  - kind: ServiceAccount
    name: beachhead-profile-deployer
    namespace: beachhead-system
