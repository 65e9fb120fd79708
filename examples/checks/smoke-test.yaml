# A check that calls only the new pods of the Deployment web. Annotate that with:
#   workload-controller-manager/check: web-smoke-test
#   workload-controller-manager/label-canary: "true"
apiVersion: v1
kind: Service
metadata:
  name: web-canary
spec:
  selector:
    app: web
    workload-controller-manager/canary: "true"
  ports:
    - port: 80
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: web-smoke-test
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      # A node that dies takes a while to show, so one failure is not yet held against the release.
      backoffLimit: 2
      template:
        metadata:
          labels:
            app: web-smoke-test
        spec:
          restartPolicy: Never
          containers:
            - name: check
              image: curlimages/curl:8.11.1
              terminationMessagePolicy: FallbackToLogsOnError
              env:
                - {name: URL, value: "http://web-canary/"}
              command:
                - sh
                - -c
                - |
                  curl --silent --show-error --fail --max-time 10 --output /dev/null "$URL"
                  case $? in
                    0) exit 0 ;;
                    # No address or no connection: the Service may not have the canary yet. 75 means "cannot tell yet".
                    6 | 7) exit 75 ;;
                    *) exit 1 ;;
                  esac
