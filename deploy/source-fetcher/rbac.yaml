apiVersion: v1
kind: ServiceAccount
metadata:
  name: beachhead-source-fetcher
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-source-fetcher
    app.kubernetes.io/part-of: beachhead
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: beachhead-source-fetcher
  labels:
    app.kubernetes.io/name: beachhead-source-fetcher
    app.kubernetes.io/part-of: beachhead
rules:
  # patch sets the finalizer.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmrepositories, gitrepositories, buckets, ocirepositories, helmcharts]
    verbs: [get, list, watch, patch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources:
      [helmrepositories/status, gitrepositories/status, buckets/status, ocirepositories/status, helmcharts/status]
    verbs: [patch]
  # Repositories' credentials. Only metadata is watched, but RBAC cannot say so.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, watch]
  # For the pull Secrets of an OCIRepository's serviceAccountName.
  - apiGroups: ['']
    resources: [serviceaccounts]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: beachhead-source-fetcher
  labels:
    app.kubernetes.io/name: beachhead-source-fetcher
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: beachhead-source-fetcher
subjects:
  - kind: ServiceAccount
    name: beachhead-source-fetcher
    namespace: beachhead-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: beachhead-source-fetcher
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-source-fetcher
    app.kubernetes.io/part-of: beachhead
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: beachhead-source-fetcher
  namespace: beachhead-system
  labels:
    app.kubernetes.io/name: beachhead-source-fetcher
    app.kubernetes.io/part-of: beachhead
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: beachhead-source-fetcher
subjects:
  - kind: ServiceAccount
    name: beachhead-source-fetcher
    namespace: beachhead-system
