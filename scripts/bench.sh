#!/usr/bin/env bash
# Measures hwtally beside its peers; docs/performance.md has the method.
#
#   scripts/bench.sh            on this machine, and then on Linux in the arm64 guest
#   scripts/bench.sh PART...    some parts: guest, or those that benchmarks/run.py --help lists
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh

# Debian's PAPI counts nothing without a PMU that it knows, and conda-forge's does.
find_papi() {
    local prefix
    prefix=$(cache_dir)/papi
    if [[ ! -d $prefix ]] && have micromamba; then
        quietly micromamba create --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "$bench_papi"
    fi
    [[ ! -f $prefix/lib/libpapi.so ]] || export PAPI_LIBRARY=${PAPI_LIBRARY:-$prefix/lib/libpapi.so}
    export PAPI_OUTPUT_DIRECTORY=$PWD/build-bench
}

# Debian packages libperf only within the kernel's source. This puts it among the guest's libraries.
build_libperf() {
    local root source
    root=$(cache_dir)/guest/root
    [[ ! -f $root/usr/lib/libperf.a ]] || return 0
    source=$(mktemp -d)
    echo "Building libperf from $bench_kernel_source"
    (
        cd "$source"
        quietly apt-get download "$(apt-cache depends "$bench_kernel_source" |
            awk '/Depends: linux-source/ { print $2 }')"
        dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards './usr/src/linux-source-*.tar.xz' |
            tar -xJ --strip-components=1 --wildcards --no-wildcards-match-slash \
                '*/tools/'{arch,build,include,lib,scripts}
        quietly make -C tools/lib/perf ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- EXTRA_CFLAGS=-O2 \
            libperf.a
        # All that it needs of the kernel's libapi.
        aarch64-linux-gnu-gcc -O2 -c tools/lib/api/fd/array.c
        aarch64-linux-gnu-ar rs tools/lib/perf/libperf.a array.o
        mkdir -p "$root"/usr/{include,lib}
        cp -r tools/lib/perf/include/perf "$root/usr/include/"
        cp tools/lib/perf/libperf.a "$root/usr/lib/"
    )
    rm -rf "$source"
}

# There an instruction takes 2 ns, so halving a time gives a count.
in_guest() {
    build_libperf
    # shellcheck disable=SC2016
    scripts/guest.sh --papi -c 'for race in reads measurements regions; do
        bench_reads hardware $race 200; done |
        awk -F "\t" "{ printf \"%-8s%-12s%8.0f instructions\n\", \$1, \$2, \$3 / 2 }"'
    scripts/guest.sh read-cost region-cost
}

on_host() {
    [[ $(uname) != Linux ]] || find_papi
    ! have micromamba || conda_tool "$bench_samply" samply
    quietly cmake -S . -B build-bench -DHWTALLY_BUILD_TESTS=ON -DHWTALLY_BUILD_BENCHMARKS=ON
    quietly cmake --build build-bench --parallel "$(job_count)" --target benchmarks
    python3 -B benchmarks/run.py build-bench "$@"
}

host_parts=()
for part; do
    [[ $part == guest ]] || host_parts+=("$part")
done
if [[ $# -eq 0 ]]; then
    on_host
elif [[ ${#host_parts[@]} -gt 0 ]]; then
    on_host "${host_parts[@]}"
fi
if [[ $# -gt ${#host_parts[@]} || ($# -eq 0 && $(uname) == Linux) ]]; then
    in_guest
fi
