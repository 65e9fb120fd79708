# For "promtool test rules": the alerts that name a workload.
rule_files: [../../deploy/alerts.yaml]
tests:
  - name: a rollout fails and is retried, and another fails for a moment
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="StatefulSet", namespace="shop", name="db", phase="Failed"}'
        values: 1x10 stale
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="Deployment", namespace="shop", name="web", phase="Failed"}'
        values: _ _ 1 stale
    alert_rule_test:
      - {eval_time: 0m, alertname: WorkloadRolloutFailed, exp_alerts: []}
      - eval_time: 4m
        alertname: WorkloadRolloutFailed
        exp_alerts:
          - exp_labels: {severity: warning, kind: StatefulSet, namespace: shop, name: db}
            exp_annotations:
              summary: The rollout of StatefulSet shop/db has failed, and its pods have not gone back. "kubectl workloads explain" has the cause.
      - {eval_time: 4m, alertname: WorkloadRolloutAborted, exp_alerts: []}
      - {eval_time: 20m, alertname: WorkloadRolloutFailed, exp_alerts: []}
  - name: an abort outlasts a failover
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="Deployment", namespace="shop", name="web", phase="Aborted"}'
        values: 1x10 stale
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="b", kind="Deployment", namespace="shop", name="web", phase="Aborted"}'
        values: _x13 1x20
    alert_rule_test:
      - {eval_time: 0m, alertname: WorkloadRolloutAborted, exp_alerts: []}
      - eval_time: 12m
        alertname: WorkloadRolloutAborted
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment, namespace: shop, name: web}
            exp_annotations:
              summary: The rollout of Deployment shop/web was aborted, so it runs an older template than its spec has. "kubectl workloads explain" has the cause.
      - eval_time: 13m
        alertname: WorkloadRolloutAborted
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment, namespace: shop, name: web}
            exp_annotations:
              summary: The rollout of Deployment shop/web was aborted, so it runs an older template than its spec has. "kubectl workloads explain" has the cause.
      - eval_time: 25m
        alertname: WorkloadRolloutAborted
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment, namespace: shop, name: web}
            exp_annotations:
              summary: The rollout of Deployment shop/web was aborted, so it runs an older template than its spec has. "kubectl workloads explain" has the cause.
  - name: the scrape renames the namespace
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="Deployment", namespace="kube-system", exported_namespace="shop", name="web", phase="Aborted"}'
        values: 1x10
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="Deployment", namespace="kube-system", exported_namespace="blog", name="web", phase="Aborted"}'
        values: 1x10
    alert_rule_test:
      - eval_time: 5m
        alertname: WorkloadRolloutAborted
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment, namespace: shop, name: web}
            exp_annotations:
              summary: The rollout of Deployment shop/web was aborted, so it runs an older template than its spec has. "kubectl workloads explain" has the cause.
          - exp_labels: {severity: warning, kind: Deployment, namespace: blog, name: web}
            exp_annotations:
              summary: The rollout of Deployment blog/web was aborted, so it runs an older template than its spec has. "kubectl workloads explain" has the cause.
  - name: a dead node blocks one rollout, and a drain another for a while
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="DaemonSet", namespace="shop", name="agent", phase="Blocked"}'
        values: 1x30
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="StatefulSet", namespace="shop", name="db", phase="Blocked"}'
        values: 1x12 stale
    alert_rule_test:
      - {eval_time: 14m, alertname: WorkloadRolloutBlocked, exp_alerts: []}
      - eval_time: 16m
        alertname: WorkloadRolloutBlocked
        exp_alerts:
          - exp_labels: {severity: warning, kind: DaemonSet, namespace: shop, name: agent}
            exp_annotations:
              summary: The rollout of DaemonSet shop/agent cannot move, through no fault of its pods. "kubectl workloads explain" has the cause.
  - name: a hold lasts a day with a failover in it, and another ends sooner
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="Deployment", namespace="shop", name="web", phase="Held"}'
        values: 1x600 stale
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="b", kind="Deployment", namespace="shop", name="web", phase="Held"}'
        values: _x603 1x900 stale
      - series: 'workload_controller_manager_rollout_phase{job="workload-controller-manager", instance="a", kind="StatefulSet", namespace="shop", name="db", phase="Held"}'
        values: 1x1400 stale
    alert_rule_test:
      - {eval_time: 23h50m, alertname: WorkloadRolloutHeld, exp_alerts: []}
      - eval_time: 24h10m
        alertname: WorkloadRolloutHeld
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment, namespace: shop, name: web}
            exp_annotations:
              summary: The rollout of Deployment shop/web has been held for a day. Promote it, or abort it.
      - {eval_time: 25h20m, alertname: WorkloadRolloutHeld, exp_alerts: []}
  - name: a check stays undecided, and another only for a moment
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_rollout_undecided_since_timestamp_seconds{job="workload-controller-manager", instance="a", kind="Deployment", namespace="shop", name="web"}'
        values: 60x20 stale
      - series: 'workload_controller_manager_rollout_undecided_since_timestamp_seconds{job="workload-controller-manager", instance="a", kind="Deployment", namespace="shop", name="cart"}'
        values: 60x5 stale
    alert_rule_test:
      - {eval_time: 10m, alertname: WorkloadRolloutCheckUndecided, exp_alerts: []}
      - eval_time: 18m
        alertname: WorkloadRolloutCheckUndecided
        exp_alerts:
          - exp_labels: {severity: warning, kind: Deployment, namespace: shop, name: web}
            exp_annotations:
              summary: The check of Deployment shop/web has given no verdict for 15 minutes, so its rollout is held. "kubectl workloads explain" has the cause.
      - {eval_time: 30m, alertname: WorkloadRolloutCheckUndecided, exp_alerts: []}
