# To merge into the configuration of a Prometheus that runs in the cluster. See "Metrics and alerts" in docs/operating.md.
# The static pod needs --bind-address=0.0.0.0 for this, as its manifest binds the port to 127.0.0.1.
rule_files:
  - alerts.yaml
scrape_configs:
  - job_name: workload-controller-manager
    scheme: https
    authorization:
      credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
    tls_config:
      # The manager makes its certificate up, unless it is given --tls-cert-file.
      insecure_skip_verify: true
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [kube-system, workload-controller-manager]
        selectors:
          - role: pod
            label: component=workload-controller-manager
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_ip]
        regex: ([^:]+)
        replacement: $1:10357
        target_label: __address__
      - source_labels: [__meta_kubernetes_pod_ip]
        regex: (.*:.*)
        replacement: "[$1]:10357"
        target_label: __address__
      - source_labels: [__meta_kubernetes_pod_node_name]
        target_label: instance
      # Two pods of the Deployment for opt-in namespaces can share a node.
      - source_labels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
        regex: workload-controller-manager;(.+)
        target_label: instance
