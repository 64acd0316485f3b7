# The registry has no such version, which "beachhead why dev status-page" explains. Name hello-1-1-0 below to mend it.
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: { name: hello-1-10-0, namespace: beachhead-system }
spec:
  helm: { chartName: hello, chartVersion: 1.10.0 }
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: MultiClusterService
metadata: { name: status-page }
spec:
  clusterSelector:
    matchLabels: { ring: canary }
  services:
    - { name: status-page, namespace: web, template: hello-1-10-0 }
