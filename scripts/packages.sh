# shellcheck shell=bash disable=SC2034
# Every package that the project uses.

# Libraries that the product links with on every system: Debian's -dev packages, which serve the
# host, the guest and the cross-build, and Homebrew's names for the same.
apt_libraries="libjansson-dev zlib1g-dev"
brew_libraries="jansson"
linux_libraries="libdw-dev $apt_libraries"

# Debian and Ubuntu.
apt_build="gcc libc6-dev make cmake pkg-config $linux_libraries"
apt_run="$apt_build valgrind"
apt_test_libraries="libcmocka-dev libplist-dev"
apt_test="$apt_run $apt_test_libraries libpfm4 locales python3-pytest python3-jsonschema"
apt_test+=" g++ libbenchmark-dev python3-scipy xz-utils procps git"
apt_test+=" mandoc bash-completion zsh fish"
apt_lint="$apt_test ninja-build jq clang-format clang-tidy shellcheck black flake8 mypy"
apt_lint+=" python3-dev"
apt_lint+=" eslint node-typescript rubocop"
apt_guest="$apt_build ninja-build cpio qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
apt_bench="$apt_test $apt_guest linux-perf hyperfine python3-dev python3-venv"
apt_cross="$apt_test ninja-build llvm"
apt_fuzz="$apt_test ninja-build clang libclang-rt-dev"
apt_coverage="$apt_test ninja-build gcovr jq"
apt_python="$apt_test ninja-build ccache python3-dev python3-venv python3-pip python3-wheel-whl"
apt_python+=" python3-build python3-pytest-xdist python3-pandas"
apt_ci="$apt_lint $apt_guest $apt_cross $apt_fuzz linux-perf openmpi-bin chromium"
apt_ci+=" $apt_python"
apt_ci+=" cmark-gfm hyperfine golang-go abigail-tools"
apt_ci+=" build-essential debhelper lintian ccache musl-tools ruby rustc"
apt_ci+=" lld mold dwz libc6-dbg libdeflate0 libdebuginfod1 nodejs"

# macOS. Homebrew does not package Python modules, so those go into a virtual environment.
brew_build="cmake pkgconf $brew_libraries"
brew_run="$brew_build"
brew_test="$brew_build cmocka libplist google-benchmark"
brew_bench="$brew_test hyperfine"
pip_test="pytest jsonschema scipy"

# Debian's arm64 packages for the guest. perf is large, and fetched only for cases that ask for it.
guest_kernel="linux-image-cloud-arm64"
guest_base="busybox-static jq valgrind libcmocka-dev $linux_libraries"
guest_perf="linux-perf"
guest_papi="libpapi7.0"

# conda-forge's packages for the macOS cross-build and the lint, used when they are not on PATH.
cross_compiler="zig=0.15"
workflow_linter="actionlint=1.7"
rust_toolchain="rust=1.94"

# The Firefox Profiler's command, from npm, and from conda-forge the Node.js that it asks for.
firefox_profiler="@firefox-devtools/profiler-cli@0.10.0"
firefox_profiler_node="nodejs=24"

# And for the benchmarks: Debian's kernel source, for libperf, and two of conda-forge's.
bench_kernel_source="linux-source"
bench_papi="papi=7.2"
bench_samply="samply=0.13"
