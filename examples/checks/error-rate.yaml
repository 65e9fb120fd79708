# A check that asks Prometheus how many requests the new pods of a Deployment have answered with a 5xx. Annotate that with:
#   workload-controller-manager/check: web-error-rate
apiVersion: batch/v1
kind: CronJob
metadata:
  name: web-error-rate
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels:
            app: web-error-rate
        spec:
          restartPolicy: Never
          containers:
            - name: check
              image: curlimages/curl:8.11.1
              terminationMessagePolicy: FallbackToLogsOnError
              env:
                - {name: PROMETHEUS, value: "http://prometheus.monitoring:9090"}
                # A counter with the labels namespace, pod and code.
                - {name: METRIC, value: http_requests_total}
                - {name: MOST_PERCENT, value: "1"}
                - name: NAMESPACE
                  valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
              command:
                - sh
                - -c
                - |
                  sleep "$ROLLOUT_WAIT_SECONDS"
                  window=$((ROLLOUT_WAIT_SECONDS > 60 ? ROLLOUT_WAIT_SECONDS : 60))s
                  pods="namespace='$NAMESPACE', pod=~'$ROLLOUT_WORKLOAD-$ROLLOUT_NEW-.*'"
                  errors="sum(rate($METRIC{$pods, code=~'5..'}[$window])) or vector(0)"
                  requests="sum(rate($METRIC{$pods}[$window])) > 0"

                  # 75 means "cannot tell yet": no answer and no data neither pass the step nor fail it.
                  answer=$(curl --silent --show-error --fail --max-time 30 --data-urlencode "query=100 * ($errors) / ($requests)" "$PROMETHEUS/api/v1/query") || exit 75
                  percent=$(echo "$answer" | sed -n 's/.*"value":\[[^,]*,"\([^"]*\)"\].*/\1/p')
                  if [ -z "$percent" ]; then
                    echo "Prometheus has seen no request to the new pods"
                    exit 75
                  fi
                  awk -v percent="$percent" -v most="$MOST_PERCENT" 'BEGIN {
                    printf "%.1f%% of the requests got a 5xx, and %s%% may\n", percent, most
                    exit percent + 0 > most + 0
                  }'
