#!/usr/bin/env bash
# Follows docs/operating.md there and back, and then docs/namespaces.md. run.sh starts it, as the first process of new namespaces.
set -euo pipefail

if [ $$ != 1 ] || [ -z "${WORK:-}" ]; then
	echo "migrate.sh mounts over system folders; start it with 'make e2e'" >&2
	exit 1
fi
cd "$CHECKOUT/hack/e2e"
. ./node.sh
. ./namespaces.sh

ours=workload-controller-manager
stock=kube-controller-manager

# Usage: prints TEXT COMMAND...
prints() {
	local want=$1 got
	shift
	got=$("$@") && [ "$got" = "$want" ] && return
	printf '%s\n  got:  %s\n  want: %s\n' "$*" "$got" "$want" >&2
	return 1
}

ask() {
	curl --silent --show-error --insecure --max-time 30 "${@:2}" "https://127.0.0.1:10357$1"
}

metrics() {
	ask /metrics --fail --header "Authorization: Bearer $token"
}

holding_back() {
	ask '/readyz?verbose' --fail | awk '/holding back/ { n++ } END { print n + 0 }'
}

running_controllers() {
	metrics | awk '/^running_managed_controllers/ { n += $2 } END { print n + 0 }'
}

pods() {
	kubectl get pods --selector "app=$1" --output name
}

# Prints the field manager that created each pod.
creators() {
	kubectl get pods --selector "app=$1" --show-managed-fields --output \
		'go-template={{range .items}}{{range .metadata.managedFields}}{{if not .subresource}}{{.manager}} {{end}}{{end}}{{end}}'
}

# Counts every pod that was ever seen, as a surplus one would soon be gone again.
creations() {
	grep '^pod/' "$LOGS/kubectl.log" | sort -u | wc -l
}

roll_out() {
	kubectl set env deployment/web "BY=$1" >/dev/null
	await "the rollout is complete" kubectl rollout status deployment/web --timeout=10s
	await "its three pods are by $1" prints "$1 $1 $1 " creators web
}

cluster_configuration() {
	kubectl -n kube-system get configmap kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}'
}

# Stands in for "kubectl edit": stdin is the new controllerManager section.
edit_cluster_configuration() {
	{
		cluster_configuration | awk '/^[a-z]/ { drop = /^controllerManager:/ } !drop'
		cat
	} >"$WORK/edited.yaml"
	kubectl -n kube-system create configmap kubeadm-config --from-file "ClusterConfiguration=$WORK/edited.yaml" --dry-run=client -o yaml |
		kubectl replace -f - >/dev/null
}

regenerate_stock() {
	cluster_configuration >"$WORK/cluster.yaml"
	kubeadm_init control-plane controller-manager --config "$WORK/cluster.yaml"
}

install_beside_stock() {
	step "There: install ours"
	ctr -n k8s.io images import "$WORK/ours.tar" >/dev/null
	cp "$CHECKOUT/deploy/$ours.yaml" /etc/kubernetes/manifests/
	await "our pod is Ready" kubectl -n kube-system wait --for=condition=Ready "pod/$ours-$node_name"
	await "all eight hold back" prints 8 holding_back

	prints 403 ask /metrics --output /dev/null --write-out '%{http_code}'
	kubectl create serviceaccount prometheus >/dev/null
	kubectl create clusterrolebinding prometheus --clusterrole system:monitoring --serviceaccount default:prometheus >/dev/null
	token=$(kubectl create token prometheus)
	await "the metrics show none running" prints 0 running_controllers
	roll_out "$stock"
}

hand_over() {
	step "There: turn stock's eight off"
	local before
	before=$(pods web)
	sed -n '/^controllerManager:/,$p' "$CHECKOUT/deploy/kubeadm.yaml" | edit_cluster_configuration
	regenerate_stock
	await "none holds back" prints 0 holding_back
	await "all eight run" prints 8 running_controllers
	kubectl scale deployment/web --replicas 4 >/dev/null
	await "a fourth pod is available" kubectl wait --for=jsonpath='{.status.availableReplicas}=4' deployment/web
	prints "$before" grep -Fx "$before" <(pods web)
	step "  stock's three pods were kept"
	kubectl scale deployment/web --replicas 3 >/dev/null
	await "the fourth pod is gone" kubectl wait --for=jsonpath='{.status.replicas}=3' deployment/web
}

held_rollouts() {
	metrics | tee -a "$LOGS/metrics.txt" | awk '/_rollout_phase.*"Held"/ { n++ } END { print n + 0 }'
}

hold_and_promote() {
	kubectl annotate deployment/web "$ours/steps=1:manual" >/dev/null
	kubectl set env deployment/web "BY=$ours" >/dev/null
	await "a canary is held" prints 1 held_rollouts
	prints 1 kubectl get deployment/web -o 'jsonpath={.status.updatedReplicas}'
	kubectl annotate deployment/web "$ours/promote=revision=3,attempt=1,step=all" >/dev/null
	roll_out "$ours"
}

run_workloads() {
	step "Run workloads"
	hold_and_promote
	kubectl create -f job.yaml >/dev/null
	await "the Job is complete" kubectl wait --for=condition=Complete job/batch
	prints "$ours $ours $ours " creators batch
	metrics >>"$LOGS/metrics.txt"
	kubectl delete job/batch >/dev/null
	await "stock's garbage collector has removed its pods" prints "" pods batch
}

check_alert_metrics() {
	local names name
	names=$(grep -oE '[a-z_]+\{' "$CHECKOUT/deploy/alerts.yaml" | tr -d '{' | sort -u)
	for name in $names; do
		# Prometheus makes the first itself, and the others appear only with a panic or an undecided check.
		[[ $name == up || $name == *_panics_total || $name == *_undecided_* ]] || grep -q "^${name}[{ ]" "$LOGS/metrics.txt" || {
			echo "deploy/alerts.yaml uses $name, which /metrics lacks" >&2
			return 1
		}
	done
	step "  the alerts' metrics exist"
}

hand_back() {
	step "Back: turn stock's eight on"
	echo 'controllerManager: {}' | edit_cluster_configuration
	regenerate_stock
	await "all eight hold back" prints 8 holding_back
	await "none runs" prints 0 running_controllers
	roll_out "$stock"
	prints 0 kubectl -n kube-system get "pod/$ours-$node_name" -o 'jsonpath={.status.containerStatuses[0].restartCount}'

	step "Back: remove ours"
	rm "/etc/kubernetes/manifests/$ours.yaml"
	await "our pod is gone" prints "" kubectl -n kube-system get pod --selector "component=$ours" -o name
	await "our lease was released" prints "" kubectl -n kube-system get "lease/$ours" -o 'jsonpath={.spec.holderIdentity}'
	kubectl -n kube-system delete lease "$ours" >/dev/null
}

step "Start a node, with stock as a static pod"
start_node
background kubectl get pods --watch --output name
kubectl create -f deployment.yaml >/dev/null
await "a Deployment is available" kubectl rollout status deployment/web --timeout=10s
install_beside_stock
hand_over
run_workloads
hand_back
install_for_namespaces
run_canary_in_namespace
check_alert_metrics
hand_namespace_back
# Three pods for each of six revisions and for the Job, and the fourth pod.
prints 22 creations
step "No pod was created twice"
