# Without the Prometheus Operator, what follows `spec:` is a rule file:
#   sed '1,/^spec:$/d' prometheus-rule.yaml > beachhead.rules.yaml
#
# `max by` merges replicas, and `topk` keeps one cause for each alert. The cause goes into the annotations, and its
# labels are emptied, so that another cause is the same alert and does not start `for` afresh. `keep_firing_for`
# bridges a restart or a change of leader, during which nobody reports.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: beachhead
spec:
  groups:
    - name: beachhead-rollouts
      rules:
        - alert: BeachheadRolloutHalted # For each rollout that is halted, rolling back or rolled back
          expr: |
            topk by (namespace, group, kind, object_namespace, name) (1,
              max by (namespace, group, kind, object_namespace, name, phase, reason, example_cluster) (
                beachhead_rollout_info{phase=~"Halted|RollingBack|RolledBack"}))
          for: 2m
          keep_firing_for: 3m
          labels: { severity: critical, phase: '', reason: '', example_cluster: '' }
          annotations:
            summary: The rollout of {{ $labels.kind }} {{ $labels.name }} has stopped at a failure.
            description: Its phase is {{ $labels.phase }}, and no more clusters get the change.
            reason: '{{ $labels.reason }}'
            command: '{{ with $labels.example_cluster }}beachhead why {{ . }}{{ else }}beachhead status -A{{ end }}'

        - alert: BeachheadRolloutBlocked # For each rollout with a stage in which no cluster can take the change
          expr: |
            topk by (namespace, group, kind, object_namespace, name) (1,
              max by (namespace, group, kind, object_namespace, name, stage, reason, example_cluster) (
                beachhead_rollout_info{phase="Blocked"}))
          for: 30m
          keep_firing_for: 3m
          labels: { severity: warning, stage: '', reason: '', example_cluster: '' }
          annotations:
            summary: The rollout of {{ $labels.kind }} {{ $labels.name }} is blocked.
            description: Stage {{ $labels.stage }} has no cluster that can prove the change, so later stages do not get it.
            reason: '{{ $labels.reason }}'
            command: '{{ with $labels.example_cluster }}beachhead why {{ . }}{{ else }}beachhead status -A{{ end }}'

        - alert: BeachheadRolloutAwaitingApproval # For each stage that waits for `beachhead promote`
          expr: |
            topk by (namespace, group, kind, object_namespace, name, stage) (1,
              max by (namespace, group, kind, object_namespace, name, stage, example_cluster) (
                beachhead_rollout_info{phase="AwaitingApproval"}))
          for: 5m
          keep_firing_for: 3m
          labels: { severity: info, example_cluster: '' }
          annotations:
            summary: Stage {{ $labels.stage }} of {{ $labels.kind }} {{ $labels.name }} waits for approval.
            description: >-
              To let it begin, run "beachhead promote {{ $labels.kind | toLower }}.{{ $labels.group }}/{{ $labels.name }}
              {{- with $labels.object_namespace }} -n {{ . }}{{ end }}".
            reason: AwaitingApproval
            command: '{{ with $labels.example_cluster }}beachhead why {{ . }}{{ else }}beachhead status -A{{ end }}'

    - name: beachhead-fleet
      rules:
        - alert: BeachheadAddOnDegraded # For each add-on that is degraded on any cluster
          expr: |
            topk by (namespace, addon) (1,
              max by (namespace, addon, reason, example_cluster) (beachhead_addon_degraded_clusters))
          for: 5m
          keep_firing_for: 3m
          labels: { severity: critical, reason: '', example_cluster: '' }
          annotations:
            summary: Add-on {{ $labels.addon }} is degraded.
            description: 'Clusters on which it is not healthy: {{ $value }}, such as {{ $labels.example_cluster }}.'
            reason: '{{ $labels.reason }}'
            command: beachhead why {{ $labels.example_cluster }} {{ $labels.addon }}

        - alert: BeachheadDeclarationFailed # For each declaration that has failed or stalled
          expr: |
            topk by (namespace, group, kind, object_namespace, name) (1,
              max by (namespace, group, kind, object_namespace, name, state, reason, example_cluster) (
                beachhead_declaration_info{state=~"Failed|Stalled"}))
          for: 10m
          keep_firing_for: 3m
          labels: { severity: warning, state: '', reason: '', example_cluster: '' }
          annotations:
            summary: '{{ $labels.kind }} {{ $labels.name }} has {{ $labels.state | toLower }}.'
            description: >-
              What it declares is not deployed.
              {{- if eq $labels.state "Stalled" }} Nothing is tried again until it is edited.{{ end }}
            reason: '{{ $labels.reason }}'
            command: >-
              {{ if eq $labels.group "app.siji.io" }}beachhead why --chart {{ $labels.object_namespace }}/{{ $labels.name }}
              {{- else if $labels.example_cluster }}beachhead why {{ $labels.example_cluster }}
              {{- else }}kubectl describe {{ $labels.kind | toLower }}.{{ $labels.group }}/{{ $labels.name }}
              {{- with $labels.object_namespace }} -n {{ . }}{{ end }}{{ end }}

        - alert: BeachheadClusterUnreachable # For each cluster that its deployer or the hub cannot use
          expr: |
            topk by (namespace, kind, object_namespace, name) (1,
              max by (namespace, kind, object_namespace, name, reason) (beachhead_cluster_info{state="Unreachable"}))
          for: 10m
          keep_firing_for: 3m
          labels: { severity: warning, reason: '' }
          annotations:
            summary: Cluster {{ $labels.object_namespace }}/{{ $labels.name }} is out of reach.
            description: It gets no changes, and the health of its add-ons is not known. Nothing has been removed.
            reason: '{{ $labels.reason }}'
            command: beachhead why {{ $labels.object_namespace }}/{{ $labels.name }}

        - alert: BeachheadRemovalsHeld # For each chart whose removal waits for a person
          expr: |
            topk by (namespace, chart) (1, max by (namespace, chart, example_cluster) (beachhead_held_removals))
          for: 2m
          keep_firing_for: 3m
          labels: { severity: warning, example_cluster: '' }
          annotations:
            summary: The removal of chart {{ $labels.chart }} waits for a person.
            description: >-
              Releases that keep running meanwhile: {{ $value }}.
              To list them, run "beachhead approve {{ $labels.chart }} -A --dry-run".
            reason: RemovalHeld
            command: beachhead why {{ $labels.example_cluster }}

        - alert: BeachheadDriftNotRepaired # For each add-on whose repair is refused, or undone again and again
          expr: |
            topk by (namespace, addon) (1,
              max by (namespace, addon, reason, example_cluster) (beachhead_addon_drifted_clusters))
          for: 15m
          keep_firing_for: 3m
          labels: { severity: warning, reason: '', example_cluster: '' }
          annotations:
            summary: Add-on {{ $labels.addon }} has drifted from its chart.
            description: 'Clusters on which an object cannot be kept: {{ $value }}, such as {{ $labels.example_cluster }}.'
            reason: '{{ $labels.reason }}'
            command: beachhead why {{ $labels.example_cluster }} {{ $labels.addon }}

        - alert: BeachheadSourceFailed # For each template, chain or source that has failed or stalled
          expr: |
            topk by (namespace, group, kind, object_namespace, name) (1,
              max by (namespace, group, kind, object_namespace, name, reason) (beachhead_failed_source_info))
          for: 30m
          keep_firing_for: 3m
          labels: { severity: warning, reason: '' }
          annotations:
            summary: '{{ $labels.kind }} {{ $labels.object_namespace }}/{{ $labels.name }} is not ready.'
            description: What draws on it gets no new version. Releases that run already stay as they are.
            reason: '{{ $labels.reason }}'
            command: >-
              kubectl describe {{ $labels.kind | toLower }}.{{ $labels.group }}/{{ $labels.name }}
              -n {{ $labels.object_namespace }}

    - name: beachhead-chart-operator
      rules:
        # The operator cannot tell a workload that is still starting from one that never will, so this waits longer.
        - alert: BeachheadChartDegraded # For each HelmChart of chart-operator that stays short of Pods
          expr: |
            max by (namespace, object_namespace, name) (
              beachhead_declaration_info{group="app.siji.io", state="Progressing", health="Degraded"})
          for: 30m
          keep_firing_for: 3m
          labels: { severity: warning }
          annotations:
            summary: HelmChart {{ $labels.object_namespace }}/{{ $labels.name }} is degraded.
            description: Its objects are applied, but a workload is not ready.
            reason: ShortOfPods
            command: beachhead why --chart {{ $labels.object_namespace }}/{{ $labels.name }}

        - alert: BeachheadChartDriftNotRepaired # For each of those whose repair is refused or undone
          expr: |
            topk by (namespace, object_namespace, name) (1,
              max by (namespace, object_namespace, name, reason) (beachhead_drifted_chart_info))
          for: 15m
          keep_firing_for: 3m
          labels: { severity: warning, reason: '' }
          annotations:
            summary: HelmChart {{ $labels.object_namespace }}/{{ $labels.name }} has drifted.
            description: One of its objects cannot be kept as the chart has it.
            reason: '{{ $labels.reason }}'
            command: kubectl describe helmchart.app.siji.io/{{ $labels.name }} -n {{ $labels.object_namespace }}

    - name: beachhead-controllers
      rules:
        # A hub may run any of the apps, so those that count are the ones that have been scraped within a day.
        - alert: BeachheadControllerDown # For each app that was scraped within a day, and has no replica at work
          expr: |
            group by (namespace, job) (last_over_time(up{job=~"beachhead-.+"}[1d]))
              unless on (namespace, job) (beachhead_controllers_running == 1)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of {{ $labels.job }} is at work.
            description: >-
              It is stopped, cannot be scraped, cannot read the hub or holds no Lease.
              The alerts that rest on its metrics are silent meanwhile.
            reason: NotRunning
            command: >-
              kubectl describe pods -l app.kubernetes.io/name={{ $labels.job }}
              -n {{ or $labels.namespace "beachhead-system" }}

        - alert: BeachheadAbsent # When no app is scraped at all
          expr: absent(up{job=~"beachhead-.+"})
          for: 10m
          labels: { severity: critical }
          annotations:
            summary: Prometheus scrapes no app of Beachhead.
            description: Either none runs, or Prometheus does not select the PodMonitor. No other alert can fire.
            reason: NoTargets
            command: kubectl get pods,podmonitors -A -l app.kubernetes.io/part-of=beachhead
