#!/usr/bin/env bash
# What `make run` shows: the library example, then `hwtally stat` on the shell command in
# HWTALLY_CMD, or on gzip if there is none. With no counters, it shows simulated counts too.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

printf '\n$ build/examples/count\n'
build/examples/count

workload=(gzip -9 --keep --force build/libhwtally.a)
shown=${workload[*]}
if [[ -n ${HWTALLY_CMD:-} ]]; then
    # Through a shell, so that every part of a pipeline or a list is counted.
    workload=(sh -c "$HWTALLY_CMD")
    quote="'\\''"
    shown="sh -c '${HWTALLY_CMD//\'/$quote}'"
fi

printf '\n$ build/hwtally stat %s\n' "$shown"
build/hwtally stat "${workload[@]}"

if build/hwtally stat -e instructions true 2>/dev/null || ! have valgrind; then
    exit 0
fi
# The user's own command is not run twice unasked, since it may change things or take long.
if [[ -n ${HWTALLY_CMD:-} ]]; then
    printf 'For simulated counts, run: build/hwtally stat --simulate %s\n' "$shown"
    exit 0
fi
# Valgrind is slow, so it gets a smaller file.
workload=(gzip -9 --keep --force build/CMakeCache.txt)
printf '\n$ build/hwtally stat --simulate %s\n' "${workload[*]}"
exec build/hwtally stat --simulate "${workload[@]}"
