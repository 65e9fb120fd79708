# shellcheck shell=bash
# Sourced by migrate.sh: turns the empty namespaces into a kubeadm control-plane node.

node_name=node
# kubeadm and the kubelet refuse a loopback address. Nothing listens on this one, and no link leads out.
node_address=10.200.0.1

step() {
	printf '%4ds  %s\n' "$SECONDS" "$*"
}

# Usage: await WHAT COMMAND...
await() {
	local what=$1 deadline=$((SECONDS + 300))
	shift
	until "$@" >"$LOGS/last-attempt.log" 2>&1; do
		if ((SECONDS > deadline)); then
			echo "Timed out waiting until $what. The last attempt said:" >&2
			cat "$LOGS/last-attempt.log" >&2
			exit 1
		fi
		sleep 1
	done
	step "  $what"
}

background() {
	"$@" >"$LOGS/$1.log" 2>&1 &
}

isolate_files() {
	local dir
	mount --bind "$WORK" "$WORK"
	mount --bind "$LOGS" "$LOGS"
	mount -t tmpfs tmpfs /run
	for dir in /etc /usr/libexec; do
		mkdir -p "/run/upper$dir" "/run/scratch$dir"
		mount -t overlay overlay -o "lowerdir=$dir,upperdir=/run/upper$dir,workdir=/run/scratch$dir" "$dir"
	done
	mkdir -p "$WORK/lib" /etc/kubernetes /etc/containerd /etc/cni
	mount --bind "$WORK/lib" /var/lib
	mount --bind "$LOGS" /var/log
	# The host may be a node itself.
	for dir in /etc/kubernetes /etc/containerd /etc/cni; do
		mount -t tmpfs tmpfs "$dir"
	done
	# A write to any place that was forgotten here fails, and leaves no trace.
	mount -o remount,bind,ro /
}

isolate_kernel() {
	local type options target setting
	mount -t tmpfs tmpfs /sys/fs/cgroup
	while read -r type options target; do
		mkdir -p "$target"
		mount -t "$type" -o "$options" "$type" "$target"
	done <"$WORK/hierarchies"

	mount --bind -o ro /proc/sys /proc/sys
	# The kubelet would set these for the whole host, unless it finds them set.
	for setting in kernel/panic=10 kernel/panic_on_oops=1 vm/overcommit_memory=1 vm/panic_on_oom=0 \
		kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
		target=$(mktemp)
		echo "${setting#*=}" >"$target"
		mount --bind "$target" "/proc/sys/${setting%=*}"
	done

	hostname "$node_name"
	ip link set lo up
	ip address add "$node_address/32" dev lo
	ip route add default dev lo
}

start_containerd() {
	cp "$CHECKOUT/hack/e2e/containerd.toml" /etc/containerd/config.toml
	mkdir /etc/cni/net.d
	# This makes the node Ready. No plugin ever runs, as every pod uses the host's network.
	echo '{"cniVersion": "0.3.1", "name": "none", "plugins": [{"type": "loopback"}]}' >/etc/cni/net.d/none.conflist
	background containerd
	await "containerd answers" ctr version
	ctr -n k8s.io images import "$WORK/idle.tar" >/dev/null
	ctr -n k8s.io images import "$WORK/kube-controller-manager.tar" >/dev/null
}

kubeadm_init() {
	kubeadm init phase "$@" >>"$LOGS/kubeadm.log" 2>&1
}

# Runs a component as a plain process, with the command of kubeadm's manifest, which saves packing an image of it.
run_unpacked() {
	local manifest=/etc/kubernetes/manifests/$1.yaml command
	mapfile -t command < <(sed -n '/- command:/,/image:/s/^    - //p' "$manifest")
	rm "$manifest"
	background "${command[@]}"
}

start_control_plane() {
	local config=$WORK/kubeadm.yaml
	sed "s/K8S_VERSION/$K8S_VERSION/" "$CHECKOUT/hack/e2e/cluster.yaml" >"$config"
	kubeadm_init certs all --config "$config"
	kubeadm_init kubeconfig all --config "$config"
	kubeadm_init control-plane all --config "$config"
	kubeadm_init etcd local --config "$config"
	sed -i "s/$node_address/127.0.0.1/" /etc/kubernetes/*.conf /etc/kubernetes/manifests/etcd.yaml
	export KUBECONFIG=/etc/kubernetes/super-admin.conf
	run_unpacked etcd
	run_unpacked kube-apiserver
	await "the API server is ready" kubectl get --raw /readyz
	run_unpacked kube-scheduler
	kubeadm_init upload-config kubeadm --config "$config" --kubeconfig "$KUBECONFIG"
}

start_node() {
	isolate_files
	isolate_kernel
	start_containerd
	start_control_plane
	background kubelet --config "$CHECKOUT/hack/e2e/kubelet.yaml" --kubeconfig /etc/kubernetes/kubelet.conf --node-ip "$node_address"
	await "the node is Ready" kubectl wait --for=condition=Ready "node/$node_name"
	await "stock is running" kubectl get serviceaccount default
}
