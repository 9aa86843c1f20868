# shellcheck shell=bash
# Sourced first by every script: strict mode, the top of the source tree as working directory, and
# a few helpers. Like install-packages.sh and demo.sh, it must run under macOS's bash 3.2.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

job_count() {
    echo "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
}

# Downloads are kept outside the tree, so they outlive `make clean` and serve every clone.
cache_dir() {
    echo "${HWTALLY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hwtally}"
}

# Runs a command and shows its output, less ninja's progress lines, only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        sed '/^\[[0-9]*\/[0-9]*\] /d' <<<"$output" >&2
        return 1
    }
}

# conda_fetch PACKAGE WHAT [OTHERS...]: sets conda_programs to the folder with the programs of that
# package of conda-forge, and installs the others beside it. WHAT names it in an error.
conda_fetch() {
    local prefix
    prefix=$(cache_dir)/${1/=/-}
    if [[ ! -f $prefix/fetched ]]; then
        have micromamba ||
            die "$2 is needed: put a release of it on PATH, or install micromamba to fetch one"
        echo "Fetching $1 into $prefix"
        rm -rf "$prefix"
        quietly micromamba create --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "$1" "${@:3}"
        touch "$prefix/fetched"
    fi
    conda_programs=$prefix/bin
}

# conda_tool PACKAGE PROGRAM: puts a program that Debian lacks on PATH, from conda-forge.
conda_tool() {
    ! have "$2" || return 0
    conda_fetch "$1" "$2"
    # Last, so that the other programs in that folder hide none of the system's.
    PATH=$PATH:$conda_programs
}

# configure DIR [CMAKE OPTIONS...]: sets up a build in which warnings are errors.
configure() {
    quietly cmake -G Ninja -S . -B "$1" -DHWTALLY_WERROR=ON "${@:2}"
}

# build DIR [CMAKE OPTIONS...]
build() {
    configure "$@"
    quietly cmake --build "$1" --parallel "$(job_count)"
}
