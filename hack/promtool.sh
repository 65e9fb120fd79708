#!/usr/bin/env bash
# Prints the path of promtool. If there is none on PATH, it unpacks Debian's or Ubuntu's package into the cache,
# which installs nothing and starts no server.
set -euo pipefail

command -v promtool && exit
cache=${XDG_CACHE_HOME:-$HOME/.cache}/workload-controller-manager

download() { apt-get "$@" download promtool 2>/dev/null || apt-get "$@" download prometheus; }

if [ ! -x "$cache/promtool" ]; then
	if ! command -v apt-get >/dev/null; then
		echo "promtool.sh: put promtool, which comes with Prometheus, on PATH" >&2
		exit 1
	fi
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	# Package lists of our own need no root, and are there on a new machine too.
	mkdir -p lists/partial "$cache"
	own_lists=(-qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
	apt-get "${own_lists[@]}" update >&2 || echo "promtool.sh: some package lists are missing; trying the others" >&2
	download "${own_lists[@]}" >&2
	dpkg-deb --extract ./*.deb unpacked
	mv unpacked/usr/bin/promtool "$cache/promtool"
fi
echo "$cache/promtool"
