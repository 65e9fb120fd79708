#!/usr/bin/env bash
# Usage: hack/control-plane.sh [version]
#
# Prints a directory that holds etcd, kube-apiserver and kubectl and, when they
# come from conda-forge, kube-controller-manager and kubeadm. The first source
# that applies is used:
#   1. $KUBEBUILDER_ASSETS, as it is;
#   2. conda-forge, if micromamba is on PATH, with etcd built from hack/tools;
#   3. setup-envtest.
# The version defaults to $K8S_VERSION, then to 1.34.3.
set -euo pipefail

version=${1:-${K8S_VERSION:-1.34.3}}
version=${version#v}
tools=$(cd "$(dirname "$0")/tools" && pwd)

fail() {
	echo "control-plane.sh: $*" >&2
	exit 1
}

cache_dir() {
	if [ "$(uname -s)" = Darwin ]; then
		echo "$HOME/Library/Caches/workload-controller-manager"
	else
		echo "${XDG_CACHE_HOME:-$HOME/.cache}/workload-controller-manager"
	fi
}

# Fills the directory $1. Packaged builds of etcd are 3.4, which cannot stream lists.
install_from_conda() {
	micromamba create --yes --quiet --prefix "$1/conda" --override-channels --channel conda-forge \
		"kubernetes-server==$version" "kubernetes-client==$version" ||
		fail "conda-forge did not supply Kubernetes $version; see: micromamba search -c conda-forge kubernetes-server"
	for program in kube-apiserver kubectl kube-controller-manager kubeadm; do
		if [ -e "$1/conda/bin/$program" ]; then
			mv "$1/conda/bin/$program" "$1/"
		fi
	done
	rm -rf "$1/conda"
	CGO_ENABLED=0 go -C "$tools" build -trimpath -buildvcs=false -o "$1/etcd" go.etcd.io/etcd/server/v3
}

from_conda() {
	etcd_version=$(awk '$1 == "go.etcd.io/etcd/server/v3" && $2 ~ /^v/ { print $2 }' "$tools/go.mod")
	dir=$(cache_dir)/kubernetes-$version-etcd-$etcd_version-$(uname -m)
	[ -d "$dir" ] && return
	echo "Installing Kubernetes $version and etcd $etcd_version in $dir (once)" >&2
	mkdir -p "$(cache_dir)"
	staging=$(mktemp -d "$dir.XXXXXX")
	trap 'rm -rf "$staging"' EXIT
	install_from_conda "$staging" >&2
	# Making a link is atomic: of two runs at once one wins, and nobody sees half an installation.
	[ -L "$dir" ] && [ ! -d "$dir" ] && rm -f "$dir"
	if ln -sn "$(basename "$staging")" "$dir" 2>/dev/null; then
		trap - EXIT
	fi
}

from_envtest() {
	# envtest publishes only some patch releases of each minor version.
	for wanted in "$version" "${version%.*}.x"; do
		if dir=$(go -C "$tools" tool setup-envtest use "$wanted" --bin-dir "$(cache_dir)/envtest" --print path); then
			return
		fi
	done
	fail "setup-envtest did not supply Kubernetes $version; install micromamba or set KUBEBUILDER_ASSETS"
}

[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "'$version' is not a version such as 1.34.3"

if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
	dir=$(cd "$KUBEBUILDER_ASSETS" 2>/dev/null && pwd) || fail "KUBEBUILDER_ASSETS=$KUBEBUILDER_ASSETS is not a directory"
elif command -v micromamba >/dev/null; then
	from_conda
else
	from_envtest
fi

for program in etcd kube-apiserver kubectl; do
	[ -x "$dir/$program" ] || fail "$dir has no $program"
done
echo "$dir"
