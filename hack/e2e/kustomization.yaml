# The shipped installation for opt-in namespaces, on a node without a pod network.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deploy]
patches:
  - target: {kind: Namespace}
    patch: |
      - {op: remove, path: /metadata/labels}
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/replicas, value: 1}
      - {op: add, path: /spec/template/spec/hostNetwork, value: true}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --bind-address=127.0.0.1}
      - {op: add, path: /spec/template/spec/containers/0/startupProbe/httpGet/host, value: 127.0.0.1}
      - {op: add, path: /spec/template/spec/containers/0/livenessProbe/httpGet/host, value: 127.0.0.1}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/httpGet/host, value: 127.0.0.1}
      - op: add
        path: /spec/template/spec/containers/0/env
        value:
          - {name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}
          - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
