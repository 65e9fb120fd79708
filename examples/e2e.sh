#!/bin/sh
# An end-to-end suite that needs only kubectl. Run it with: testcluster run -- examples/e2e.sh
set -eu

step() { printf '\n== %s\n' "$*"; }
await() { kubectl wait --timeout=2m "$@"; }
fail() {
	echo "FAILED: $*" >&2
	exit 1
}

step "Expose a Deployment, and see its endpoints"
kubectl apply -f - <<'END'
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {workload-controller-manager/fate: "after=200ms,cpu=300m,memory=64Mi"}
    spec:
      containers:
        - {name: web, image: "nginx:1.27", resources: {requests: {cpu: 100m}}}
END
kubectl expose deployment web --port=80
kubectl rollout status deployment/web --timeout=2m
tries=0
until [ "$(kubectl get endpointslices --selector=kubernetes.io/service-name=web \
	--output=jsonpath='{.items[*].endpoints[*].conditions.ready}')" = "true true" ]; do
	[ $((tries += 1)) -lt 120 ] || fail "the Service did not get two ready endpoints"
	sleep 1
done
kubectl get endpointslices --selector=kubernetes.io/service-name=web

step "Autoscale it: each pod uses three times the CPU that it asks for"
kubectl top pods | grep 300m || fail "kubectl top does not show the usage"
kubectl autoscale deployment web --min=2 --max=3
await deployment/web --for=jsonpath='{.status.availableReplicas}'=3

step "A budget with nothing to spare refuses an eviction"
kubectl create poddisruptionbudget web --selector=app=web --min-available=3
await pdb/web --for=jsonpath='{.status.currentHealthy}'=3
pod=$(kubectl get pods --selector=app=web --output=jsonpath='{.items[0].metadata.name}')
node=$(kubectl get pod "$pod" --output=jsonpath='{.spec.nodeName}')
echo "{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"$pod\"}}" |
	kubectl create --raw "/api/v1/namespaces/default/pods/$pod/eviction" -f - 2>&1 |
	grep "disruption budget" || fail "the budget let $pod go"

step "Drain $node under a budget with one pod to spare"
kubectl patch pdb web --type=merge --patch='{"spec": {"minAvailable": 2}}'
await pdb/web --for=jsonpath='{.status.disruptionsAllowed}'=1
kubectl drain "$node" --ignore-daemonsets --timeout=2m
await pdb/web --for=jsonpath='{.status.currentHealthy}'=3
left=$(kubectl get pods --field-selector="spec.nodeName=$node" --output=name)
[ -z "$left" ] || fail "$node still has $left"

step "Watch a Job fail"
kubectl apply -f - <<'END'
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migrate, image: "busybox:1.37", command: [sh, -c, exit 3]}
END
await job/migrate --for=condition=Failed
code=$(kubectl get pods --selector=job-name=migrate --output=jsonpath='{.items[0].status.containerStatuses[0].state.terminated.exitCode}')
[ "$code" = 3 ] || fail "the Job's pod exited with $code"

step "Passed"
