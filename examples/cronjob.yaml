apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  # The usual "*/5 * * * *" works too; this one is quick enough to watch.
  schedule: "@every 5s"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: busybox:1.37
              command: [date]
