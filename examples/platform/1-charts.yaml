# The charts. Those in charts/ stand in for the real ones: push them here, or name your own registry and versions.
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: hmc-templates
  namespace: beachhead-system
spec:
  type: oci
  url: oci://registry.example:5000/charts
  insecure: true
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: cert-manager
  namespace: beachhead-system
spec:
  helm:
    chartName: cert-manager
    chartVersion: 1.0.0
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: metallb
  namespace: beachhead-system
spec:
  helm:
    chartName: metallb
    chartVersion: 1.0.0
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata:
  name: ingress-nginx
  namespace: beachhead-system
spec:
  helm:
    chartName: ingress-nginx
    chartVersion: 1.0.0
