# shellcheck shell=bash disable=SC2034,SC2154
# Sourced after common.sh and packages.sh, by the scripts that run cargo.

rust_mac_targets=(aarch64-apple-darwin x86_64-apple-darwin)
# The tests compile the C library several times, and need no speed from it.
rust_test_cflags="-O0 -g0"

# Debian's Rust is too old, so this takes rustup's, or else conda-forge's.
use_rust() {
    export CARGO_TARGET_DIR=$PWD/build-rust
    ! have rustup || return 0
    conda_fetch "$rust_toolchain" "Rust, with rustup," "${rust_mac_targets[@]/#/rust-std-}"
    PATH=$conda_programs:$PATH
}
