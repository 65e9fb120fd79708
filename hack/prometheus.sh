#!/usr/bin/env bash
# Usage: hack/prometheus.sh promtool|prometheus
#
# Prints the path of that program. If it is not on PATH, this unpacks Debian's or Ubuntu's package into the cache,
# which installs nothing and starts no server.
set -euo pipefail

program=$1
command -v "$program" && exit
cache=${XDG_CACHE_HOME:-$HOME/.cache}/workload-controller-manager

# Older releases have both programs in one package.
download() { apt-get "$@" download "$program" 2>/dev/null || apt-get "$@" download prometheus; }

if [ ! -x "$cache/$program" ]; then
	if ! command -v apt-get >/dev/null; then
		echo "prometheus.sh: put $program, which comes with Prometheus, on PATH" >&2
		exit 1
	fi
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	# Package lists of our own need no root, and are there on a new machine too.
	mkdir -p lists/partial "$cache"
	own_lists=(-qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
	apt-get "${own_lists[@]}" update >&2 || echo "prometheus.sh: some package lists are missing; trying the others" >&2
	download "${own_lists[@]}" >&2
	dpkg-deb --extract ./*.deb unpacked
	mv "unpacked/usr/bin/$program" "$cache/$program"
fi
echo "$cache/$program"
