#!/usr/bin/env bash
# Tests the Rust crate, on Linux. It uses the command and the model of macOS in build/.
#
#   scripts/rust.sh [PYTEST OPTIONS...]
#   TRIALS=10 scripts/rust.sh -k diff_gates    how often unchanged benchmarks must pass the gate
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh
. scripts/rust-toolchain.sh

scripts/install-packages.sh test
use_rust
! have rustup || quietly rustup target add "${rust_mac_targets[@]}"
conda_tool "$cross_compiler" zig
[[ -f build/CTestTestfile.cmake ]] || quietly cmake -S . -B build -DHWTALLY_BUILD_TESTS=ON
quietly cmake --build build --parallel "$(job_count)" \
    --target hwtally_cli hwtally_simulator hwtally_on_xnu_model xnu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
CFLAGS=$rust_test_cflags PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -q -rs \
    -p no:cacheprovider --basetemp "$work" tests/rust "$@"
