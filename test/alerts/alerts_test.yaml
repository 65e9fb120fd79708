# For "promtool test rules". Each alert has a case in which it fires, and one near that in which it does not.
rule_files: [../../deploy/alerts.yaml]
tests:
  - name: the leader goes
    interval: 1m
    input_series:
      - series: 'up{job="workload-controller-manager", instance="a"}'
        values: 1x30
      - series: 'leader_election_master_status{job="workload-controller-manager", instance="a", name="lease"}'
        values: 1x10 0x20
    alert_rule_test:
      - {eval_time: 12m, alertname: WorkloadControllerManagerNoLeader, exp_alerts: []}
      - eval_time: 20m
        alertname: WorkloadControllerManagerNoLeader
        exp_alerts:
          - exp_labels: {severity: critical, name: lease}
            exp_annotations:
              summary: No manager is seen to lead, so pods may not be created or replaced.
  - name: every manager goes
    interval: 1m
    input_series:
      - series: 'up{job="workload-controller-manager", instance="a"}'
        values: 1x10 0x20
    alert_rule_test:
      - {eval_time: 9m, alertname: WorkloadControllerManagerNoLeader, exp_alerts: []}
      - eval_time: 20m
        alertname: WorkloadControllerManagerNoLeader
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No manager is seen to lead, so pods may not be created or replaced.
  - name: a role is taken away
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_ready{job="workload-controller-manager", instance="a", check="caches"}'
        values: 0 0 1x30
      - series: 'workload_controller_manager_ready{job="workload-controller-manager", instance="a", check="job-controller"}'
        values: 1x10 0x20
    alert_rule_test:
      - {eval_time: 10m, alertname: WorkloadControllerManagerNotReady, exp_alerts: []}
      - eval_time: 17m
        alertname: WorkloadControllerManagerNotReady
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, check: job-controller}
            exp_annotations:
              summary: The check job-controller fails on a, so it cannot do its work. /readyz?verbose and the log have the cause.
  - name: a webhook refuses all writes of one controller, and some of another
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_writes_total{job="workload-controller-manager", controller="job-controller", result="failed"}'
        values: 0+2x30
      - series: 'workload_controller_manager_writes_total{job="workload-controller-manager", controller="job-controller", result="stored"}'
        values: 7x30
      - series: 'workload_controller_manager_writes_total{job="workload-controller-manager", controller="replicaset-controller", result="failed"}'
        values: 0+2x30
      - series: 'workload_controller_manager_writes_total{job="workload-controller-manager", controller="replicaset-controller", result="stored"}'
        values: 0+1x30
    alert_rule_test:
      - {eval_time: 5m, alertname: WorkloadControllerWritesFailing, exp_alerts: []}
      - eval_time: 20m
        alertname: WorkloadControllerWritesFailing
        exp_alerts:
          - exp_labels: {severity: warning, controller: job-controller}
            exp_annotations:
              summary: Every write of job-controller fails, as by a webhook, a policy or a quota. The log has the cause.
  - name: stock stays on
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_held_back{job="workload-controller-manager", controller="job-controller", cause="pod"}'
        values: 1x40
      - series: 'workload_controller_manager_held_back{job="workload-controller-manager", controller="job-controller", cause="write"}'
        values: 0x40
      - series: 'workload_controller_manager_stock_standbys_enabled{job="workload-controller-manager"}'
        values: 1x40
    alert_rule_test:
      - {eval_time: 10m, alertname: WorkloadControllerHeldBack, exp_alerts: []}
      - eval_time: 20m
        alertname: WorkloadControllerHeldBack
        exp_alerts:
          - exp_labels: {severity: warning, controller: job-controller, cause: pod}
            exp_annotations:
              summary: kube-controller-manager seems to run job-controller, so ours holds back. Its log has the cause and the namespaces.
      - {eval_time: 20m, alertname: WorkloadControllerStockStandbyEnabled, exp_alerts: []}
      - eval_time: 35m
        alertname: WorkloadControllerStockStandbyEnabled
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An idle kube-controller-manager would take the workloads back with its lease. Our log names the pod.
  - name: all wait between 1 s and 10 s in one queue, and 2% wait longer in another
    interval: 1m
    input_series:
      - series: 'workqueue_queue_duration_seconds_bucket{job="workload-controller-manager", name="job", le="1"}'
        values: 0x30
      - series: 'workqueue_queue_duration_seconds_bucket{job="workload-controller-manager", name="job", le="10"}'
        values: 0+100x30
      - series: 'workqueue_queue_duration_seconds_bucket{job="workload-controller-manager", name="job", le="+Inf"}'
        values: 0+100x30
      - series: 'workqueue_queue_duration_seconds_bucket{job="workload-controller-manager", name="deployment", le="1"}'
        values: 0+98x30
      - series: 'workqueue_queue_duration_seconds_bucket{job="workload-controller-manager", name="deployment", le="10"}'
        values: 0+98x30
      - series: 'workqueue_queue_duration_seconds_bucket{job="workload-controller-manager", name="deployment", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - eval_time: 25m
        alertname: WorkloadControllerFallingBehind
        exp_alerts:
          - exp_labels: {severity: warning, name: deployment}
            exp_annotations:
              summary: More than 1% of objects wait over 10 s in the queue deployment. Raise --kube-api-qps or its workers.
  - name: the certificate of one manager expires
    interval: 1m
    input_series:
      - series: 'rest_client_requests_total{job="workload-controller-manager", instance="a", code="401"}'
        values: 0+10x30
      - series: 'rest_client_requests_total{job="workload-controller-manager", instance="b", code="200"}'
        values: 0+100x30
      - series: 'rest_client_requests_total{job="workload-controller-manager", instance="b", code="500"}'
        values: 0+1x30
    alert_rule_test:
      - eval_time: 20m
        alertname: WorkloadControllerRequestsFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: More than 5% of the API requests of a fail. An expired client certificate gives 401.
  - name: the first panic
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_panics_total{job="workload-controller-manager", name="job"}'
        values: _ _ 1x90
    alert_rule_test:
      - eval_time: 5m
        alertname: WorkloadControllerPanicked
        exp_alerts:
          - exp_labels: {severity: warning, name: job, job: workload-controller-manager}
            exp_annotations:
              summary: A pass in the queue job panicked within the last hour. The log names the object.
      - {eval_time: 80m, alertname: WorkloadControllerPanicked, exp_alerts: []}
  - name: the server is upgraded
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_server_newer{job="workload-controller-manager", instance="a"}'
        values: 0x10 1x10
    alert_rule_test:
      - {eval_time: 10m, alertname: WorkloadControllerOlderThanServer, exp_alerts: []}
      - eval_time: 18m
        alertname: WorkloadControllerOlderThanServer
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The API server is newer than a, which makes no pod from a template with a field that it does not know. Upgrade it.
  - name: the managers of opt-in namespaces are gone, and come back
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_opted_in_namespaces{job="workload-controller-manager", instance="a"}'
        values: 2x10 stale _x29 2x10
      - series: 'leader_election_master_status{job="workload-controller-manager", instance="a", name="workload-controller-manager"}'
        values: 1x10 stale _x29 1x10
      - series: 'leader_election_master_status{job="workload-controller-manager", instance="static-pod", name="workload-controller-manager"}'
        values: 1x50
    alert_rule_test:
      - {eval_time: 12m, alertname: WorkloadNamespacesUnattended, exp_alerts: []}
      - eval_time: 30m
        alertname: WorkloadNamespacesUnattended
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No manager leads, so no pod is replaced in the 2 namespaces that have opted in. "kubectl workloads hand-back -n NAME" gives one back to kube-controller-manager.
      - {eval_time: 45m, alertname: WorkloadNamespacesUnattended, exp_alerts: []}
  - name: a policy is missing while no namespace has opted in
    interval: 1m
    input_series:
      - series: 'workload_controller_manager_opted_in_namespaces{job="workload-controller-manager"}'
        values: 0x30
      - series: 'workload_controller_manager_opted_in_namespaces{job="workload-controller-manager", instance="replaced"}'
        values: 3x2 stale
      - series: 'workload_controller_manager_held_back{job="workload-controller-manager", controller="deployment-controller", cause="policy"}'
        values: 1x30
    alert_rule_test:
      - {eval_time: 20m, alertname: WorkloadNamespacesUnattended, exp_alerts: []}
      - {eval_time: 20m, alertname: WorkloadControllerHeldBack, exp_alerts: []}
      - eval_time: 20m
        alertname: WorkloadControllerManagerMisinstalled
        exp_alerts:
          - exp_labels: {severity: critical, cause: policy}
            exp_annotations:
              summary: The manager holds back, because of its admission policies or of a second installation (policy). /readyz?verbose and the log have the cause.
