#!/usr/bin/env bash
# Runs the commands of docs/install.md on a copy of the working tree, in empty folders. Needs Debian.
#
#   scripts/ways-in.sh [PYTEST OPTIONS...]
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

# Debian builds cmocka only for glibc, so the contract suite on musl needs its source. apt gets a
# private state, which needs no root and leaves the host's alone.
fetch_cmocka() {
    local state options
    state=$(mktemp -d "$1.XXXXXX")
    mkdir -p "$state/lists/partial"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' 'Label: Debian' | sort -u >"$state/sources.list"
    options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
    if quietly apt-get "${options[@]}" update &&
        (cd "$state" && quietly apt-get "${options[@]}" source cmocka); then
        mv --no-target-directory "$state"/cmocka-*/ "$1" || true # another run may have been first
    fi
    rm -rf "$state"
}

[[ -f /etc/debian_version ]] || die "these tests build a .deb, and so need Debian"
mkdir -p "$(cache_dir)"
cmocka=$(cache_dir)/cmocka-source
[[ -d $cmocka ]] || fetch_cmocka "$cmocka"
[[ ! -d $cmocka ]] || export CMOCKA_SOURCE=$cmocka

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider \
    --basetemp "$work" tests/ways_in "$@"
