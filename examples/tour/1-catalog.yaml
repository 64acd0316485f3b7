# A MultiClusterService takes its templates from the system namespace.
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: { name: hmc-templates, namespace: beachhead-system }
spec:
  type: oci
  url: oci://registry.example:5000/charts
  insecure: true
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: { name: hello-1-0-0, namespace: beachhead-system }
spec:
  helm: { chartName: hello, chartVersion: 1.0.0 }
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: { name: hello-1-1-0, namespace: beachhead-system }
spec:
  helm: { chartName: hello, chartVersion: 1.1.0 }
