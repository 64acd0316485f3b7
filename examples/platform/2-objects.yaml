# The objects that follow the charts. Each set is a ConfigMap, and a ServiceTemplate that names it.
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: cluster-issuer
  namespace: beachhead-system
spec:
  resources:
    localSourceRef: { kind: ConfigMap, name: cluster-issuer }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-issuer
  namespace: beachhead-system
data:
  objects.yaml: |
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata:
      name: self-signed
    spec:
      selfSigned: {}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: address-pool
  namespace: beachhead-system
spec:
  resources:
    localSourceRef: { kind: ConfigMap, name: address-pool }
---
# Each cluster has its own addresses, in an annotation.
apiVersion: v1
kind: ConfigMap
metadata:
  name: address-pool
  namespace: beachhead-system
  annotations:
    projectsveltos.io/template: 'true'
data:
  objects.yaml: |
    apiVersion: metallb.io/v1beta1
    kind: IPAddressPool
    metadata:
      name: default
      namespace: metallb-system
    spec:
      addresses:
        - {{ .Cluster.metadata.annotations.addresses | quote }}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: pull-secret
  namespace: beachhead-system
spec:
  resources:
    localSourceRef: { kind: ConfigMap, name: pull-secret }
---
# Copies the Secret below into each of these namespaces.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pull-secret
  namespace: beachhead-system
  annotations:
    projectsveltos.io/template: 'true'
data:
  objects.yaml: |
    {{- range list "cert-manager" "metallb-system" "ingress-nginx" }}
    ---
    apiVersion: v1
    kind: Secret
    metadata:
      name: registry-login
      namespace: {{ . }}
    type: kubernetes.io/dockerconfigjson
    data: {{ (getResource "Login").data | toJson }}
    {{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: registry-login
  namespace: beachhead-system
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: '{"auths": {"mirror.example:5000": {"username": "fleet", "password": "replace-me"}}}'
