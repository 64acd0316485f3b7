apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: beachhead
spec:
  selector:
    matchLabels:
      app.kubernetes.io/part-of: beachhead
  # The rules know an app by a job such as beachhead-profile-deployer.
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    # Without honorLabels, a metric's own `namespace` becomes `exported_namespace`, which Flux's dashboards expect.
    - port: metrics
      interval: 30s
