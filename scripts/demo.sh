#!/usr/bin/env bash
# What `make run` shows: the library example, then `hwtally stat` on the shell command in
# HWTALLY_CMD, or on gzip if there is none. With no counters, it then shows the example's simulated
# counts, and the lines of another that miss the cache most.
#
#   scripts/demo.sh [BUILD_FOLDER]
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

build=${1:-build}
printf '\n$ %s\n' "$build/examples/count"
"$build/examples/count"

workload=(gzip -9 --keep --force "$build/libhwtally.a")
shown=${workload[*]}
if [[ -n ${HWTALLY_CMD:-} ]]; then
    # Through a shell, so that every part of a pipeline or a list is counted.
    workload=(sh -c "$HWTALLY_CMD")
    quote="'\\''"
    shown="sh -c '${HWTALLY_CMD//\'/$quote}'"
fi

printf '\n$ %s stat %s\n' "$build/hwtally" "$shown"
"$build/hwtally" stat "${workload[@]}"

if "$build/hwtally" stat -e instructions true 2>/dev/null ||
    ! "$build/hwtally" stat --simulate -e instructions true 2>/dev/null; then
    exit 0
fi
# The user's own command is not run twice unasked, since it may change things or take long.
if [[ -n ${HWTALLY_CMD:-} ]]; then
    printf 'For simulated counts, run: %s stat --simulate %s\n' "$build/hwtally" "$shown"
    exit 0
fi
show() {
    printf '\n$ %s\n' "$*"
    "$@"
}
show "$build/hwtally" stat --simulate -e instructions,branch-misses,l1d-misses "$build/examples/count"
# Callgrind, standing in, makes no profiles.
[[ -x $build/simulator/hwtally-simulator ]] || exit 0
show "$build/hwtally" record --simulate -e l1d-misses --lines --top 3 "$build/examples/matrix"
