# shellcheck shell=bash
# Sourced by migrate.sh, whose helpers it uses: follows docs/namespaces.md there and back.

# The node has no pod network, so the pod joins the host's, and keeps to loopback there. That takes
# away its Pod Security level, which the scenarios check on the untouched manifest.
install_for_namespaces() {
	step "Opt in: install ours as a Deployment"
	mkdir "$WORK/overlay"
	cp -R "$CHECKOUT/deploy" "$WORK/overlay/"
	cp "$CHECKOUT/hack/e2e/kustomization.yaml" "$WORK/overlay/"
	kubectl apply -k "$WORK/overlay" >/dev/null
	await "our Deployment is available" kubectl -n "$ours" rollout status "deployment/$ours" --timeout=10s
	prints 65532 ps -o uid:1= -p "$(pgrep -f -- '^/bin/controller-manager --opt-in-namespaces')"
	await "the namespace can opt in" can_opt_in
}

# The Deployment has steps already, so the plan lists the record that we will write, and exits with 1.
can_opt_in() {
	[[ $(kubectl workloads plan -n default) == *'default can opt in'* ]]
}

run_canary_in_namespace() {
	step "Opt in: run a canary"
	local before
	before=$(pods web)
	kubectl label namespace default "$ours/managed=true" >/dev/null
	await "we run the namespace" logged 'Running namespace'
	prints "$before" pods web
	kubectl set env deployment/web "BY=opt-in" >/dev/null
	await "a canary is held" kubectl workloads explain deployment/web --watch --until=held --timeout=10s
	prints 1 kubectl get deployment/web -o 'jsonpath={.status.updatedReplicas}'
	await "the metrics show it" prints 1 held_rollouts
	if kubectl workloads hand-back -n default >"$LOGS/hand-back.log" 2>&1; then
		echo "hand-back went on although a rollout is held" >&2
		return 1
	fi
	kubectl workloads promote deployment/web >/dev/null
	await "the rollout is complete" kubectl workloads explain deployment/web --watch --timeout=10s
	await "its three pods are by $ours" prints "$ours $ours $ours " creators web
}

logged() {
	grep -qrF "$1" "$LOGS"/pods/"$ours"_*
}

hand_namespace_back() {
	step "Opt in: hand back, and remove ours"
	local before
	before=$(pods web)
	await "the namespace is handed back" kubectl workloads hand-back -n default
	prints "" kubectl get namespaces --selector "$ours/managed" --output name
	kubectl delete -k "$WORK/overlay" --wait=false >/dev/null
	await "our namespace is gone" prints "" kubectl get namespace "$ours" --ignore-not-found --output name
	prints "$before" pods web
	roll_out "$stock"
}
