apiVersion: v1
kind: ServiceAccount
metadata:
  name: beachhead-profile-generator
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-generator
    app.kubernetes.io/part-of: beachhead
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: beachhead-profile-generator
  labels:
    app.kubernetes.io/name: beachhead-profile-generator
    app.kubernetes.io/part-of: beachhead
rules:
  # patch sets the finalizer.
  - apiGroups: [hmc.mirantis.com]
    resources: [managedclusters, multiclusterservices]
    verbs: [get, list, watch, patch]
  - apiGroups: [hmc.mirantis.com]
    resources: [managedclusters/status, multiclusterservices/status]
    verbs: [patch]
  - apiGroups: [k0rdent.mirantis.com]
    resources: [clusterdeployments, multiclusterservices]
    verbs: [get, list, watch, patch]
  - apiGroups: [k0rdent.mirantis.com]
    resources: [clusterdeployments/status, multiclusterservices/status]
    verbs: [patch]
  - apiGroups: [hmc.mirantis.com, k0rdent.mirantis.com]
    resources: [servicetemplates, servicetemplatechains]
    verbs: [list, watch]
  # Tells whether k0rdent's own controller is at work.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [31c555b4.k0rdent.mirantis.com]
    verbs: [get]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmrepositories, helmcharts]
    verbs: [list, watch]
  - apiGroups: [lib.projectsveltos.io]
    resources: [sveltosclusters]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [list, watch]
  - apiGroups: [config.projectsveltos.io]
    resources: [clustersummaries]
    verbs: [list, watch]
  # Server-side apply needs create as well as patch.
  - apiGroups: [config.projectsveltos.io]
    resources: [clusterprofiles]
    verbs: [get, list, watch, create, patch, delete]
  # The next five rules serve HelmChartProxy alone, and can go with --helm-chart-proxies=false.
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [helmchartproxies]
    verbs: [get, list, watch, patch]
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [helmchartproxies/status]
    verbs: [patch]
  - apiGroups: [config.projectsveltos.io]
    resources: [profiles]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmrepositories, helmcharts]
    verbs: [create, patch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: beachhead-profile-generator
  labels:
    app.kubernetes.io/name: beachhead-profile-generator
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: beachhead-profile-generator
subjects:
  - kind: ServiceAccount
    name: beachhead-profile-generator
    namespace: beachhead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: beachhead-profile-generator
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-generator
    app.kubernetes.io/part-of: beachhead
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: beachhead-profile-generator
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-profile-generator
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: beachhead-profile-generator
subjects:
  - kind: ServiceAccount
    name: beachhead-profile-generator
    namespace: beachhead-system
