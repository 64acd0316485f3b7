# An add-on that the clusters of this namespace may list.
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: hello
spec:
  helm:
    chartName: hello
    chartVersion: 1.0.0
---
# An add-on can be plain objects too. These are in the ConfigMap below.
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: storefront-budget
spec:
  resources:
    localSourceRef: { kind: ConfigMap, name: storefront-budget }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: storefront-budget
data:
  budget.yaml: |
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      name: storefront
      namespace: web
    spec:
      maxUnavailable: 1
      selector:
        matchLabels:
          app.kubernetes.io/instance: storefront
