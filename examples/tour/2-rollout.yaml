# The demo installs hello-1-0-0 on both clusters first, so this is an upgrade. It waits for a person after the canary.
apiVersion: hmc.mirantis.com/v1alpha1
kind: MultiClusterService
metadata: { name: gateway }
spec:
  clusterSelector:
    matchExpressions: [{ key: ring, operator: Exists }]
  services:
    - { name: gateway, namespace: gateway, template: hello-1-1-0 }
  rollout:
    stages:
      - name: canary
        clusterSelector: { matchLabels: { ring: canary } }
      - name: production
        approval: true
