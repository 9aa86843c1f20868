#!/usr/bin/env bash
# Compiles and links the library, the command, the examples and the tests for macOS with zig,
# warnings as errors, into build-macos-ARCH. This shows that the code builds; nothing here can run it.
#
#   scripts/cross-build.sh [aarch64] [x86_64]
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh

# stand_in PACKAGE ARCH PREFIX: there are no macOS builds of third-party libraries here, so this
# makes one to link with, from the host's headers and an empty function for each exported symbol.
stand_in() {
    local prefix=$3 file name
    mkdir -p "$prefix"/{include,lib/pkgconfig}
    for file in $(dpkg-query --listfiles "$1"); do
        name=${file##*/}
        case $file in
        /usr/include/*.h) install -Dpm 644 "$file" "$prefix/${file#/usr/}" ;;
        *.pc)
            sed -E "s|^(.*prefix)=.*|\1=$prefix|; s|^libdir=.*|libdir=$prefix/lib|
                s|^includedir=/usr|includedir=$prefix|; s|-I/usr|-I$prefix|
                s|-L/usr[^ ]*|-L$prefix/lib|" "$file" >"$prefix/lib/pkgconfig/$name"
            ;;
        *.so)
            llvm-nm --dynamic --defined-only "$file" |
                awk '$2 == "T" { sub(/@.*/, "", $3); print "void " $3 "(void) {}" }' \
                    >"$prefix/$name.c"
            zig cc -target "$2-macos.12.0" -shared -w -o "$prefix/lib/${name%.so}.dylib" \
                "$prefix/$name.c"
            ;;
        esac
    done
}

# expect_macho FILE CPU TYPE: checks the header of the file, or of every member of an archive.
expect_macho() {
    local found
    found=$(llvm-objdump --macho --private-header "$1" | awk '/^MH_MAGIC/ { print $2, $5 }' |
        sort -u)
    [[ $found == "$2 $3" ]] || die "$1 should be Mach-O $2 $3, but is ${found:-not Mach-O}"
}

cross_build() {
    local arch=$1 dir=build-macos-$1 cpu package example
    case $arch in
    aarch64) cpu=ARM64 ;;
    x86_64) cpu=X86_64 ;;
    *) die "there is no Mac with a CPU named $arch; try aarch64 or x86_64" ;;
    esac

    for package in $apt_libraries $apt_test_libraries; do
        stand_in "$package" "$arch" "$PWD/$dir/stand-ins"
    done
    build "$dir" -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/toolchains/macos-zig.cmake" \
        -DHWTALLY_BUILD_BENCHMARKS=ON -DHWTALLY_BUILD_TESTS=ON \
        -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O0 -g0 -fno-sanitize=undefined" -DMACOS_ARCH="$arch" \
        -DMACOS_PREFIX="$PWD/$dir/stand-ins"

    expect_macho "$dir/libhwtally.a" "$cpu" OBJECT
    expect_macho "$dir/libhwtally.dylib" "$cpu" DYLIB
    expect_macho "$dir/hwtally" "$cpu" EXECUTE
    for example in examples/*.c; do
        expect_macho "$dir/${example%.c}" "$cpu" EXECUTE
    done

    expect_macho "$dir/tests/contract/contract_native" "$cpu" EXECUTE
    expect_macho "$dir/tests/cli/workload" "$cpu" EXECUTE

    # As on a Mac with only Xcode's tools: no flags and no libraries.
    zig cc -target "$arch-macos.12.0" -Wall -Wextra -Werror -I"$dir/single" -o "$dir/single/count" \
        examples/count.c "$dir/single/hwtally.c"
    expect_macho "$dir/single/count" "$cpu" EXECUTE
    echo "cross: built the libraries, hwtally.c, the command, the examples and the tests for $arch macOS"
}

conda_tool "$cross_compiler" zig
[[ $# -gt 0 ]] || set -- aarch64 x86_64
for arch; do
    cross_build "$arch"
done
