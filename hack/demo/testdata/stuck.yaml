apiVersion: apps/v1
kind: Deployment
metadata: {name: trainer}
spec:
  progressDeadlineSeconds: 1
  selector: {matchLabels: {app: trainer}}
  template:
    metadata: {labels: {app: trainer}}
    spec:
      nodeSelector: {accelerator: gpu}
      containers: [{name: trainer, image: trainer}]
