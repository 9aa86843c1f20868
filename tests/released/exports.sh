#!/usr/bin/env bash
# exports.sh SHARED STATIC: the headers, the export list and the shared library name the same
# functions, and the static library takes no name that a program might want.
set -euo pipefail
top=$(dirname "$0")/../..

# A Mac puts an underscore before each name, and its linker may add two of its own.
defined() {
    nm -gP "$1" | awk '$2 ~ /^[BCDRST]$/ { sub(/^_/, "", $1); sub(/@.*/, "", $1); print $1 }' |
        sed -E '/^(__dso_handle|_mh_dylib_header)$/d' | sort -u
}

declared=$(sed -nE 's/^HWTALLY_API [^(]*[ *](hwtally_[a-z_]+)\(.*/\1/p' "$top"/include/hwtally/*.h |
    sort)
[[ -n $declared ]]

echo "Declared in the headers (<), or listed in src/exports.map (>), but not both:"
diff <(echo "$declared") <(grep -oE 'hwtally_[a-z_]+' "$top/src/exports.map" | sort)

echo "Declared in the headers (<), or exported by $1 (>), but not both:"
diff <(echo "$declared") <(defined "$1")

echo "Defined by $2 with neither prefix:"
diff /dev/null <(defined "$2" | sed -E '/^(hwtally|hwt)_/d')
