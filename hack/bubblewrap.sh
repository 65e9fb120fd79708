#!/usr/bin/env bash
# Prints a folder for the PATH that has bwrap. If that is not on the PATH yet, this installs it into the cache, from conda-forge.
# Pods run only on Linux, so elsewhere the folder stays empty.
set -euo pipefail

dir=${XDG_CACHE_HOME:-$HOME/.cache}/workload-controller-manager/bubblewrap

if found=$(command -v bwrap); then
	dirname "$found"
	exit
elif [ "$(uname -s)" = Linux ] && [ ! -x "$dir/bin/bwrap" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "bubblewrap.sh: install the package bubblewrap, or put micromamba on PATH" >&2
		exit 1
	fi
	micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge bubblewrap >&2
fi
echo "$dir/bin"
