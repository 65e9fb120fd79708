# For "kubectl apply -k deploy", once it names the image that you have pushed. "make push" writes such a file into dist/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - opt-in-namespaces.yaml
images:
  - name: localhost/workload-controller-manager
    newName: localhost/workload-controller-manager
    newTag: latest
