#!/usr/bin/env bash
# What `make run` shows: the library example, then `hwtally stat` on the shell command in
# HWTALLY_CMD, or on gzip if there is none.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

printf '\n$ build/examples/count\n'
build/examples/count

if [[ -n ${HWTALLY_CMD:-} ]]; then
    # Through a shell, so that every part of a pipeline or a list is counted.
    quote="'\\''"
    printf "\n$ build/hwtally stat sh -c '%s'\n" "${HWTALLY_CMD//\'/$quote}"
    exec build/hwtally stat sh -c "$HWTALLY_CMD"
fi

workload=(gzip -9 --keep --force build/libhwtally.a)
printf '\n$ build/hwtally stat %s\n' "${workload[*]}"
exec build/hwtally stat "${workload[@]}"
