# For a hub with the Prometheus Operator. `beachhead install` and ../all leave it out, since it needs that one's CRDs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: beachhead-system
labels:
  - pairs:
      app.kubernetes.io/part-of: beachhead
resources:
  - pod-monitor.yaml
  - prometheus-rule.yaml
configMapGenerator:
  - name: beachhead-grafana
    files: [beachhead.json]
    options:
      disableNameSuffixHash: true
      # What Grafana's sidecar looks for.
      labels: { grafana_dashboard: '1' }
