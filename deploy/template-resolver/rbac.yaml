apiVersion: v1
kind: ServiceAccount
metadata:
  name: beachhead-template-resolver
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-template-resolver
    app.kubernetes.io/part-of: beachhead
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: beachhead-template-resolver
  labels:
    app.kubernetes.io/name: beachhead-template-resolver
    app.kubernetes.io/part-of: beachhead
rules:
  # patch sets the finalizer; create and delete are for the copies that a chain makes.
  - apiGroups: [hmc.mirantis.com, k0rdent.mirantis.com]
    resources: [servicetemplates]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [hmc.mirantis.com, k0rdent.mirantis.com]
    resources: [servicetemplatechains]
    verbs: [get, list, watch]
  # The state of k0rdent's chains is in an annotation.
  - apiGroups: [k0rdent.mirantis.com]
    resources: [servicetemplatechains]
    verbs: [patch]
  # Tells whether k0rdent's own controller is at work.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [31c555b4.k0rdent.mirantis.com]
    verbs: [get]
  # They say which templates are in use.
  - apiGroups: [config.projectsveltos.io]
    resources: [clusterprofiles]
    verbs: [list, watch]
  # A namespace that is being deleted is not kept waiting.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [hmc.mirantis.com, k0rdent.mirantis.com]
    resources: [servicetemplates/status, servicetemplatechains/status]
    verbs: [patch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmrepositories]
    verbs: [list, watch]
  # Server-side apply needs create as well as patch.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmcharts, gitrepositories, buckets, ocirepositories]
    verbs: [get, list, watch, create, patch, delete]
  # Whether the source of a template's plain objects exists.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: beachhead-template-resolver
  labels:
    app.kubernetes.io/name: beachhead-template-resolver
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: beachhead-template-resolver
subjects:
  - kind: ServiceAccount
    name: beachhead-template-resolver
    namespace: beachhead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: beachhead-template-resolver
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-template-resolver
    app.kubernetes.io/part-of: beachhead
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: beachhead-template-resolver
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-template-resolver
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: beachhead-template-resolver
subjects:
  - kind: ServiceAccount
    name: beachhead-template-resolver
    namespace: beachhead-system
