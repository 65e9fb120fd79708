# Prometheus alert rules. They expect Prometheus 2.42 or later, one cluster, and the scrape job "workload-controller-manager".
groups:
  - name: workload-controller-manager
    rules:
      - alert: WorkloadControllerManagerNoLeader
        expr: |
          max by (name) (leader_election_master_status{job="workload-controller-manager"}) == 0
          or absent(up{job="workload-controller-manager"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No manager is seen to lead, so pods may not be created or replaced.
      - alert: WorkloadNamespacesUnattended
        # A manager that is down reports no namespaces, so this goes by what the last one reported. A static pod that leads is no help.
        expr: |
          last_over_time(max(workload_controller_manager_opted_in_namespaces{job="workload-controller-manager"})[1d:1m]) > 0
          unless max(leader_election_master_status{job="workload-controller-manager"}
            and on (instance) workload_controller_manager_opted_in_namespaces{job="workload-controller-manager"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No manager leads, so no pod is replaced in the {{ $value }} namespaces that have opted in. "kubectl workloads hand-back -n NAME" gives one back to kube-controller-manager.
      - alert: WorkloadControllerManagerMisinstalled
        expr: max by (cause) (workload_controller_manager_held_back{job="workload-controller-manager", cause=~"policy|static-pod|opt-in"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The manager holds back, because of its admission policies or of a second installation ({{ $labels.cause }}). /readyz?verbose and the log have the cause.
      - alert: WorkloadControllerManagerNotReady
        expr: min by (instance, check) (workload_controller_manager_ready{job="workload-controller-manager"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The check {{ $labels.check }} fails on {{ $labels.instance }}, so it cannot do its work. /readyz?verbose and the log have the cause.
      - alert: WorkloadControllerWritesFailing
        expr: |
          sum by (controller) (rate(workload_controller_manager_writes_total{job="workload-controller-manager", result="failed"}[5m])) > 0
          unless sum by (controller) (rate(workload_controller_manager_writes_total{job="workload-controller-manager", result="stored"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Every write of {{ $labels.controller }} fails, as by a webhook, a policy or a quota. The log has the cause.
      # Only the leader has the series of a rollout, so these five rules drop the instance and outlast the gap of a failover.
      # A scrape that gives its targets a namespace label, as the Prometheus Operator's does, renames ours to exported_namespace.
      - alert: WorkloadRolloutFailed
        expr: |
          max by (kind, namespace, name) (label_replace(
            workload_controller_manager_rollout_phase{job="workload-controller-manager", phase="Failed"},
            "namespace", "$1", "exported_namespace", "(.+)"))
        for: 1m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: The rollout of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has failed, and its pods have not gone back. "kubectl workloads explain" has the cause.
      - alert: WorkloadRolloutAborted
        expr: |
          max by (kind, namespace, name) (label_replace(
            workload_controller_manager_rollout_phase{job="workload-controller-manager", phase="Aborted"},
            "namespace", "$1", "exported_namespace", "(.+)"))
        for: 1m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: The rollout of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} was aborted, so it runs an older template than its spec has. "kubectl workloads explain" has the cause.
      - alert: WorkloadRolloutBlocked
        expr: |
          max by (kind, namespace, name) (label_replace(
            workload_controller_manager_rollout_phase{job="workload-controller-manager", phase="Blocked"},
            "namespace", "$1", "exported_namespace", "(.+)"))
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: The rollout of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} cannot move, through no fault of its pods. "kubectl workloads explain" has the cause.
      - alert: WorkloadRolloutCheckUndecided
        expr: |
          max by (kind, namespace, name) (label_replace(
            time() - workload_controller_manager_rollout_undecided_since_timestamp_seconds{job="workload-controller-manager"},
            "namespace", "$1", "exported_namespace", "(.+)")) > 15 * 60
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: The check of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has given no verdict for 15 minutes, so its rollout is held. "kubectl workloads explain" has the cause.
      - alert: WorkloadRolloutHeld
        # Without the range, the gap of a failover would start the day again.
        expr: |
          max by (kind, namespace, name) (label_replace(
            max_over_time(workload_controller_manager_rollout_phase{job="workload-controller-manager", phase="Held"}[5m]),
            "namespace", "$1", "exported_namespace", "(.+)"))
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: The rollout of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has been held for a day. Promote it, or abort it.
      - alert: WorkloadControllerHeldBack
        expr: max by (controller, cause) (workload_controller_manager_held_back{job="workload-controller-manager", cause=~"pod|lease|write"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: kube-controller-manager seems to run {{ $labels.controller }}, so ours holds back. Its log has the cause and the namespaces.
      - alert: WorkloadControllerStockStandbyEnabled
        expr: max(workload_controller_manager_stock_standbys_enabled{job="workload-controller-manager"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: An idle kube-controller-manager would take the workloads back with its lease. Our log names the pod.
      - alert: WorkloadControllerFallingBehind
        # The last two buckets end at 1 s and 10 s, so any threshold between them would fire just above 1 s.
        expr: |
          histogram_quantile(0.99,
            sum by (name, le) (rate(workqueue_queue_duration_seconds_bucket{job="workload-controller-manager"}[5m]))) >= 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of objects wait over 10 s in the queue {{ $labels.name }}. Raise --kube-api-qps or its workers.
      - alert: WorkloadControllerRequestsFailing
        expr: |
          sum by (instance) (rate(rest_client_requests_total{job="workload-controller-manager", code=~"401|5..|<error>"}[5m]))
          / sum by (instance) (rate(rest_client_requests_total{job="workload-controller-manager"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of the API requests of {{ $labels.instance }} fail. An expired client certificate gives 401.
      - alert: WorkloadControllerPanicked
        # The series begins at 1, so increase() would miss the first panic.
        expr: |
          workload_controller_manager_panics_total{job="workload-controller-manager"}
          unless workload_controller_manager_panics_total{job="workload-controller-manager"}
            == workload_controller_manager_panics_total{job="workload-controller-manager"} offset 1h
        labels: {severity: warning}
        annotations:
          summary: A pass in the queue {{ $labels.name }} panicked within the last hour. The log names the object.
      - alert: WorkloadControllerOlderThanServer
        expr: max by (instance) (workload_controller_manager_server_newer{job="workload-controller-manager"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The API server is newer than {{ $labels.instance }}, which makes no pod from a template with a field that it does not know. Upgrade it.
