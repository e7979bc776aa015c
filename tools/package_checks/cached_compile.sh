#!/usr/bin/env bash
# cached_compile.sh BUILD_FOLDER COMPILER ARG...
#
# A compiler launcher for a project that fetches ndops. ccache tells objects apart by their relative
# paths, so this compiles the fetched sources from a build/ folder beside them, as a checkout does,
# and saves minutes. The sources and flags are still those that CMake chose.
set -euo pipefail

top=$1
shift
sources=$top/_deps/ndops-src
binaries=$top/_deps/ndops-build
mkdir -p "$sources/build"
[[ -e $sources/build/layers ]] || ln --symbolic --force --no-dereference "$binaries/layers" "$sources/build/layers"

words=()
previous=
for word; do
  [[ $previous != -o && $previous != -MF ]] || word=$top/$word
  words+=("${word//"$binaries/layers"/"$sources/build/layers"}")
  previous=$word
done
cd "$sources/build"
CCACHE_BASEDIR=$sources exec ccache "${words[@]}"
