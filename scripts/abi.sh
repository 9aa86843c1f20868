#!/usr/bin/env bash
# Checks that the shared library still offers all that each release did, with the same types.
#
#   scripts/abi.sh [LIBRARY]                  build/libhwtally.so unless named; it needs debug data
#   scripts/abi.sh --save VERSION [LIBRARY]   keep its interface as that of a new release
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

# describe LIBRARY: its public interface, with nothing of the machine that built it.
describe() {
    [[ -f $1 ]] || die "there is no $1; run make first"
    local description
    description=$(abidw --suppressions tests/released/opaque.abignore --exported-interfaces-only \
        --drop-undefined-syms --no-architecture --no-comp-dir-path --no-corpus-path \
        --no-elf-needed --no-parameter-names --no-show-locs --short-locs --type-id-style hash "$1")
    [[ $description == *"<function-decl"* ]] || die "$1 has no debug data; build it with -g"
    echo "$description"
}

if [[ ${1:-} == --save ]]; then
    baseline=tests/released/${2:?name the version, such as 1.1}/libhwtally.abi
    [[ ! -e $baseline ]] || die "$baseline exists, and a release never changes"
    description=$(describe "${3:-build/libhwtally.so}")
    mkdir -p "${baseline%/*}"
    echo "$description" >"$baseline"
    exit
fi

current=$(mktemp)
trap 'rm -f "$current"' EXIT
describe "${1:-build/libhwtally.so}" >"$current"
for baseline in tests/released/*/libhwtally.abi; do
    abidiff --no-added-syms "$baseline" "$current" || die "the library breaks $baseline"
    echo "abi: the library keeps $baseline"
done
