#!/usr/bin/env bash
# Checks that the tests catch mistakes in the macOS code. It plants those of tests/faults/table.py,
# one at a time, in a copy of the source under build-faults. It needs Linux, as the XNU model does.
#
#   scripts/plant-faults.sh            every fault, against the suite that should catch it
#   scripts/plant-faults.sh FAULT...   some of them
#   scripts/plant-faults.sh --all      and against every macOS suite if that one does not
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

[[ $(uname) == Linux ]] || die "the model of XNU runs only on Linux"
exec python3 -B tests/faults/plant.py "$@"
