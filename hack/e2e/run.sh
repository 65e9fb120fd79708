#!/usr/bin/env bash
# Usage: hack/e2e/run.sh IMAGE_TARBALL
#
# Runs the shipped manifests and image under a real kubelet and containerd, beside stock.
# This part gathers the programs, makes the namespaces and cgroups, and removes them again.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$here/../.." && pwd)
version=${K8S_VERSION:-1.34.3}
version=${version#v}
logs=$checkout/.cache/e2e/logs
cgroups=()

fail() {
	echo "e2e: $*" >&2
	exit 1
}

check_host() {
	[ -n "$(findmnt -t cgroup -O memory 2>/dev/null)" ] ||
		fail "this cannot run here: it needs Linux with cgroup v1. Under v2, a child cgroup gets its controllers only by a change to the host's"
	[ "$(id -u)" = 0 ] || fail "run this as root"
	for program in containerd ctr runc ip unshare findmnt pgrep curl micromamba; do
		command -v "$program" >/dev/null || fail "$program is not on PATH"
	done
}

gather_programs() {
	local server=$checkout/.cache/e2e/kubernetes-$version control_plane
	control_plane=$("$checkout/hack/control-plane.sh" "$version")
	[ -x "$server/bin/kubelet" ] ||
		micromamba create --yes --quiet --prefix "$server" --override-channels --channel conda-forge "kubernetes-server==$version"
	mkdir "$work/bin"
	ln -s "$control_plane"/{etcd,kubectl} "$server"/bin/{kube-apiserver,kube-controller-manager,kube-scheduler,kubeadm,kubelet} "$work/bin/"
	CGO_ENABLED=0 go -C "$checkout" build -o "$work/bin/idle" ./hack/e2e/idle
	CGO_ENABLED=0 go -C "$checkout" build -o "$work/bin/" ./cmd/kubectl-workloads
}

pack_idle() {
	go -C "$checkout/hack/image" run . -program "$work/bin/idle" -tag localhost/idle:latest -output "$work/idle.tar"
}

# conda-forge's build of stock needs the dynamic loader, which hack/image does not pack. ldd names it only for bash.
pack_stock() (
	mkdir -p "$work/stock/root/bin"
	cd "$work/stock"
	cp -L "$work/bin/kube-controller-manager" root/bin/
	ldd "$BASH" | grep -o '/[^ ]*/ld-[^ ]*' | xargs cp -L --parents -t root
	tar -C root -cf layer.tar .
	printf '{"os": "linux", "architecture": "%s", "config": {"Env": ["PATH=/bin"]}, "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' \
		"$(go env GOHOSTARCH)" "$(sha256sum layer.tar | cut -d ' ' -f 1)" >config.json
	printf '[{"Config": "config.json", "RepoTags": ["localhost/kube-controller-manager:v%s"], "Layers": ["layer.tar"]}]' "$version" >manifest.json
	tar -cf "$work/kube-controller-manager.tar" manifest.json config.json layer.tar
)

# Each is a child of the cgroup that we are in, so the host's limits on us hold for the node too.
make_cgroups() {
	local controllers path mount parent child
	while IFS=: read -r _ controllers path; do
		if [ -n "$controllers" ]; then
			mount=$(findmnt -nf -o TARGET -t cgroup -O "$controllers") || continue
			echo "cgroup $controllers $mount"
		else
			mount=$(findmnt -nf -o TARGET -t cgroup2) || continue
			echo "cgroup2 rw $mount"
		fi
		parent=$mount${path%/}
		child=$parent/$(basename "$work")
		mkdir "$child"
		cgroups+=("$child")
		if [ -e "$child/cpuset.mems" ]; then
			cat "$parent/cpuset.cpus" >"$child/cpuset.cpus"
			cat "$parent/cpuset.mems" >"$child/cpuset.mems"
		fi
	done </proc/self/cgroup >"$work/hierarchies"
}

enter_node() {
	for cgroup in "${cgroups[@]}"; do
		echo "$BASHPID" >"$cgroup/cgroup.procs"
	done
	# The environment is empty so that no KUBECONFIG or proxy of the caller's reaches the node.
	exec env -i PATH="$work/bin:$PATH" HOME="$work" TMPDIR="$work" \
		WORK="$work" LOGS="$logs" CHECKOUT="$checkout" K8S_VERSION="$version" \
		unshare --mount --pid --net --cgroup --uts --ipc --fork --kill-child --mount-proc "$here/migrate.sh"
}

remove_cgroup() {
	# It stays busy until the kernel has ended the last process of the namespace.
	for _ in {1..300}; do
		find "$1" -depth -type d -delete 2>/dev/null && return 0 # In a trap, a bare return repeats the failure that led there.
		sleep 0.2
	done
	fail "cannot remove the cgroup $1"
}

clean_up() {
	trap '' INT TERM HUP
	if [ -n "${node:-}" ]; then
		kill -KILL "$node" 2>/dev/null || true
	fi
	for cgroup in "${cgroups[@]}"; do
		remove_cgroup "$cgroup"
	done
	rm -rf "$work"
}

[ -f "${1:-}" ] || fail "give the tarball that 'make image' builds, or run 'make e2e'"
check_host
work=$(mktemp -d /tmp/workload-e2e.XXXXXX)
trap clean_up EXIT
trap 'exit 130' INT TERM HUP
rm -rf "$logs"
mkdir -p "$logs"
cp "$1" "$work/ours.tar"
gather_programs
pack_idle
pack_stock
make_cgroups

enter_node &
node=$!
wait "$node" && status=0 || status=$?
node=
[ "$status" = 0 ] || fail "FAILED; the logs are in $logs"
echo "e2e: passed"
