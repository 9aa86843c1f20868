#!/usr/bin/env bash
# Runs the cases in tests/guest/cases under QEMU, where a real arm64 kernel drives an emulated PMU
# whose counts are exact.
#
#   scripts/guest.sh                    every case
#   scripts/guest.sh CASE...            some, by file name without .sh
#   scripts/guest.sh [--cpu CPU] [--perf] [--papi] -c 'SHELL COMMAND'
#
# A case is a busybox shell script that exits 0, or 77 to skip; tests/guest/case.sh is loaded for it.
# Two kinds of comment line choose its machine:
#
#   # cpu: cortex-a57,pmu=off           QEMU's -cpu; cases that ask for the same one share a boot
#   # needs: perf                       add Linux's perf, which makes the boot slower
#   # needs: libdw                      add libdw, which `hwtally record` loads to name functions
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh

default_cpu=cortex-a57
boot_timeout=${HWTALLY_GUEST_TIMEOUT:-300}
cache=$(cache_dir)/guest
dir=build-guest
image=$dir/image

cpu_of() {
    local cpu
    cpu=$(sed -n 's/^# cpu: //p' "$1")
    echo "${cpu:-$default_cpu}"
}

need_perf() {
    grep -q '^# needs: perf' "$@"
}

# Copies the shared libraries that a file needs into the image, and those that they need.
add_libraries_of() {
    local name folder
    for name in $(aarch64-linux-gnu-objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }'); do
        for folder in "$image/lib" "$dir" "$cache/root/usr/lib/aarch64-linux-gnu" ""; do
            [[ -n $folder ]] || die "$1 needs $name; add its package to scripts/packages.sh"
            [[ ! -f $folder/$name ]] || break
        done
        if [[ $folder != "$image/lib" ]]; then
            cp "$folder/$name" "$image/lib/"
            add_libraries_of "$folder/$name"
        fi
    done
}

add_program() {
    aarch64-linux-gnu-strip --strip-debug -o "$image/bin/${1##*/}" "$1"
    add_libraries_of "$1"
}

# make_initramfs CASE_FILE...
make_initramfs() {
    local program
    rm -rf "$image"
    mkdir -p "$image"/{bin,lib,cases}
    cp tests/guest/init.sh "$image/init"
    cp tests/guest/case.sh "$image/"
    cp "$@" "$image/cases/"

    add_program "$cache/root/usr/bin/busybox"
    add_program "$cache/root/usr/bin/jq"
    ! need_perf "$@" || add_program "$cache/root/usr/bin/perf"
    if grep -q '^# needs: libdw' "$@"; then
        mkdir -p "$image/usr/lib"
        cp "$cache/root/usr/lib/aarch64-linux-gnu/libdw.so.1" "$image/usr/lib/"
        add_libraries_of "$image/usr/lib/libdw.so.1"
    fi
    while read -r program; do
        [[ -z $program ]] || add_program "$program"
    done <"$dir/guest-programs.txt"
    mkdir "$image/bin/simulator"
    cp "$dir"/simulator/vgpreload_core-*.so "$image/bin/simulator/"
    aarch64-linux-gnu-strip -o "$image/bin/simulator/hwtally-simulator" \
        "$dir/simulator/hwtally-simulator"
    if [[ -n ${needs_papi:-} ]]; then
        cp "$cache/root/usr/lib/aarch64-linux-gnu/libpapi.so.7.0" "$image/lib/"
        add_libraries_of "$image/lib/libpapi.so.7.0"
    fi
    # glibc loads this by name when a thread exits or is cancelled.
    cp "$cache/root/usr/lib/aarch64-linux-gnu/libgcc_s.so.1" "$image/lib/"

    chmod -R a+rX "$image"
    (cd "$image" && find . | cpio --create --format newc --owner 0:0 --quiet) >"$dir/initramfs"
}

# Counts are exact only with -icount and one CPU. shift=1 makes every instruction take two cycles,
# so that a test can tell the two counters apart.
boot() {
    timeout --foreground "$boot_timeout" qemu-system-aarch64 -M virt -cpu "$1" -smp 1 -m 768 \
        -icount shift=1,sleep=off -nic none -display none -monitor none -serial stdio -no-reboot \
        -kernel "$cache/kernel" -initrd "$dir/initramfs" \
        -append "console=ttyAMA0 quiet panic=-1" </dev/null | sed -u 's/\r$//'
}

# run_cases CASE_FILE...: boots once for each CPU that they ask for.
run_cases() {
    local cpu file sharing
    for cpu in $(for file; do cpu_of "$file"; done | sort -u); do
        sharing=()
        for file; do
            [[ $(cpu_of "$file") != "$cpu" ]] || sharing+=("$file")
        done
        make_initramfs "${sharing[@]}"
        echo "Booting $cpu"
        boot "$cpu" | tee -a "$dir/console.log" || echo "QEMU failed, or ran for $boot_timeout s"
    done
}

# QEMU exits 0 even after a panic, so a case with no result line has failed.
report() {
    local file name passed=0 skipped=0 failed=()
    for file; do
        name=$(basename "$file" .sh)
        if grep -qxF "PASS $name" "$dir/console.log"; then
            passed=$((passed + 1))
        elif grep -qxF "SKIP $name" "$dir/console.log"; then
            skipped=$((skipped + 1))
        else
            failed+=("$name")
        fi
    done
    echo
    [[ ${#failed[@]} -eq 0 ]] || echo "Failed or did not finish: ${failed[*]}"
    [[ $skipped -eq 0 ]] || echo "guest: $skipped skipped"
    echo "guest: $passed passed, ${#failed[@]} failed"
    [[ ${#failed[@]} -eq 0 ]]
}

mkdir -p "$dir"
cases=()
header=""
while [[ $# -gt 0 ]]; do
    case $1 in
    --cpu) header+="# cpu: ${2:?--cpu needs a CPU}"$'\n' && shift ;;
    --papi) needs_papi=yes ;;
    --perf) header+=$'# needs: perf\n' ;;
    -c) command=${2:?-c needs a command} && shift ;;
    *)
        [[ -f tests/guest/cases/$1.sh ]] || die "tests/guest/cases has no case named $1"
        cases+=("tests/guest/cases/$1.sh")
        ;;
    esac
    shift
done
if [[ -n ${command:-} ]]; then
    printf '%sset +eu\n%s\n' "$header" "$command" >"$dir/command.sh"
    cases+=("$dir/command.sh")
elif [[ -n $header ]]; then
    die "--cpu and --perf go with -c; a case chooses its own machine"
fi
[[ ${#cases[@]} -gt 0 ]] || cases=(tests/guest/cases/*.sh)

! need_perf "${cases[@]}" || guest_base+=" $guest_perf"
[[ -z ${needs_papi:-} ]] || guest_base+=" $guest_papi"
read -ra packages <<<"$guest_base"
scripts/guest-fetch.sh "$cache" "${packages[@]}"

build "$dir" -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/toolchains/linux-arm64.cmake" \
    -DGUEST_ROOT="$cache/root" -DHWTALLY_BUILD_GUEST_TESTS=ON

: >"$dir/console.log"
run_cases "${cases[@]}"
report "${cases[@]}"
