apiVersion: batch/v1
kind: Job
metadata:
  name: render
spec:
  completionMode: Indexed
  completions: 6
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: render
          image: busybox:1.37
          command: [sh, -c, 'echo "rendering frame $JOB_COMPLETION_INDEX"']
