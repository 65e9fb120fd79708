apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: vK8S_VERSION
imageRepository: localhost
apiServer:
  certSANs: [127.0.0.1]
  extraArgs:
    - {name: bind-address, value: 127.0.0.1}
controllerManager: {}
