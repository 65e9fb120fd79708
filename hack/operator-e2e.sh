#!/usr/bin/env bash
# Runs the end-to-end suite of examples/operator with its manifests as they are, and once more with a right taken away, when it must fail.
# Root hands both runs to the user nobody, so all that they need is first copied to a folder that anybody may read.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "$(uname -s)" != Linux ]; then
	echo "operator-e2e.sh: pods run only on Linux" >&2
	exit 1
fi
work=$(mktemp -d /tmp/operator-e2e.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/lib"
go -C examples/operator build -o "$work/bin/manager" .
go -C examples/operator test -c -o "$work/bin/e2e.test" ./test/e2e
assets=$(hack/control-plane.sh)
bwrap=$(hack/bubblewrap.sh)/bwrap
cp bin/testcluster "$assets"/{etcd,kube-apiserver,kubectl} "$bwrap" "$work/bin"
# conda-forge's build looks for its libraries beside its own folder.
ldd "$bwrap" | awk '$1 ~ /^libcap/ { print $3 }' | xargs -r -I{} cp {} "$work/lib"
cp -R examples/operator/{config,fates} "$work"
chmod -R a+rX "$work"

as_user=()
if [ "$(id -u)" = 0 ]; then
	as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
fi
suite() {
	(cd "$work" && "${as_user[@]}" env -i PATH="$work/bin:/usr/bin:/bin" \
		testcluster run --fates fates -- sh -ec "id; kubectl apply -k config/default; $1; e2e.test -test.v")
}

suite true
without_creating_jobs='[{\"op\": \"remove\", \"path\": \"/rules/0/verbs/0\"}]'
if printed=$(suite "kubectl patch clusterrole operator-manager-role --type=json --patch=\"$without_creating_jobs\"" 2>&1) ||
	! grep -q 'cannot create resource.*jobs' <<<"$printed"; then
	printf '%s\noperator-e2e.sh: the suite should have failed for the lack of a right\n' "$printed" >&2
	exit 1
fi
echo "Without the right to create Jobs the suite fails, as it should."
