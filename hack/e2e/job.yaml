apiVersion: batch/v1
kind: Job
metadata:
  name: batch
spec:
  completions: 3
  parallelism: 2
  template:
    metadata:
      labels: {app: batch}
    spec:
      hostNetwork: true
      restartPolicy: Never
      containers:
        - {name: main, image: "localhost/idle:latest", imagePullPolicy: Never, args: [-exit]}
