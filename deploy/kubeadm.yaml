# Turns off the eight controllers of kube-controller-manager that we replace.
# Merge it into the cluster's own ClusterConfiguration. See docs/operating.md.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
controllerManager:
  extraArgs:
    # This replaces kubeadm's own list, so it repeats the first three entries.
    - name: controllers
      value: "*,bootstrapsigner,tokencleaner,-deployment,-replicaset,-replicationcontroller,-daemonset,-statefulset,-job,-cronjob,-ttl-after-finished"
