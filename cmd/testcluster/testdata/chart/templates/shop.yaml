apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: shop, image: "shop:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: connection, annotations: {helm.sh/hook: test}}
spec:
  restartPolicy: Never
  containers: [{name: wget, image: busybox, command: [wget, "shop:80"]}]
---
apiVersion: v1
kind: Pod
metadata: {name: script, annotations: {helm.sh/hook: test}}
spec:
  restartPolicy: Never
  containers: [{name: script, image: busybox, command: [sh, -ec, "echo the shop answers; exit {{ .Values.exitCode }}"]}]
{{- if .Values.metrics }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: default, name: shop}}
{{- end }}
