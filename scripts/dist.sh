#!/usr/bin/env bash
# Makes the release files from the last commit, in build-dist/: the source archive, hwtally.c and
# hwtally.h, the Homebrew formula, the .deb (on Debian and Ubuntu) and their checksums.
#
#   scripts/dist.sh [URL]    where the archive will be published, for the formula; else where it is
#
# The .deb's maintainer is DEBFULLNAME and DEBEMAIL, or else git's user.name and user.email.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

# file_url PATH
file_url() {
    local byte
    printf file://
    for byte in $(printf %s "$1" | od -An -v -tx1); do
        case $byte in
        2[d-f] | 3[0-9] | [46][1-9a-f] | [57][0-9a] | 5f) printf %b "\\x$byte" ;;
        *) printf %%%s "$byte" ;;
        esac
    done
}

checksums() {
    if have sha256sum; then sha256sum "$@"; else shasum --algorithm 256 "$@"; fi
}

find_maintainer() {
    local name=${DEBFULLNAME:-$(git config user.name)} email=${DEBEMAIL:-$(git config user.email)}
    # Debian's tools also accept a name in DEBEMAIL.
    local with_name='^(.*[^ ]) *<(.*)>$'
    if [[ $email =~ $with_name ]]; then
        name=${DEBFULLNAME:-${BASH_REMATCH[1]}} email=${BASH_REMATCH[2]}
    fi
    maintainer="$name <$email>"
    local well_formed='^[^<>[:cntrl:]]+ <[^<>@[:space:]]+@[^<>@[:space:]]+>$'
    [[ $maintainer =~ $well_formed ]] || die "the .deb needs a maintainer's name and address;" \
        "set DEBFULLNAME and DEBEMAIL, or git's user.name and user.email"
}

make_formula() {
    local formula sum
    sum=$(checksums <"$out/$archive")
    formula=$(<"$tree/packaging/homebrew/hwtally.rb")
    formula=${formula/@VERSION@/$version}
    formula=${formula/@SHA256@/${sum%% *}}
    # In two halves, since some versions of bash give & a meaning in a replacement.
    printf '%s\n' "${formula%%@URL@*}$url${formula#*@URL@}" >"$out/hwtally.rb"
}

make_deb() {
    local debian=$tree/debian
    cp -R "$tree/packaging/debian" "$debian"
    printf 'Maintainer: %s\n' "$maintainer" |
        sed -i '/^Source:/r /dev/stdin' "$debian/control"
    printf 'hwtally (%s-1) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' \
        "$version" "$version" "$maintainer" "$(git log -1 --format=%cD)" >"$debian/changelog"
    {
        cat "$tree/LICENSE"
        echo
        cat "$tree/simulator/NOTICE"
        echo
        echo "On Debian, the GNU General Public License is in /usr/share/common-licenses/GPL-2."
    } >"$debian/copyright"
    (cd "$tree" && quietly dpkg-buildpackage --build=binary --no-sign --no-pre-clean \
        --jobs="$(job_count)")
    mv "$work"/hwtally_*.deb "$out"
}

# No character that is special in a Ruby string gets through.
url_pattern='^(https?|file)://[]A-Za-z0-9._~:/?@!$&()*+,;=%[-]+$'
[[ $# -le 1 ]] || die "give one URL at most: where the source archive will be published"
[[ $# -eq 0 || $1 =~ $url_pattern ]] ||
    die "the argument should be an https, http or file URL, with odd characters percent-encoded"
[[ -e .git ]] || die "a release is made from a commit; run this in a git checkout"
[[ -z $(git status --porcelain) ]] || echo "dist: uncommitted changes are left out" >&2
maintainer=""
if [[ -f /etc/debian_version ]]; then
    find_maintainer
    have dh || die "the .deb needs debhelper; run: apt install build-essential debhelper ninja-build"
fi

version=$(git show HEAD:include/hwtally/version.h |
    sed -n 's/^#define HWTALLY_VERSION "\(.*\)"$/\1/p')
archive=hwtally-$version.tar.gz
url=${1:-$(file_url "$PWD/build-dist/$archive")}

# The last release's files stay until the new ones are whole.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/out tree=$work/hwtally-$version
mkdir "$out"

# Everything else is made from the archive, which shows that it lacks nothing.
git -c tar.umask=022 archive --prefix="hwtally-$version/" --output "$out/$archive" HEAD
tar -xzf "$out/$archive" -C "$work"
quietly cmake -DOUTPUT="$out" -P "$tree/cmake/amalgamate.cmake"
make_formula
if [[ -n $maintainer ]]; then make_deb; else echo "dist: no .deb, since this is not Debian" >&2; fi
(cd "$out" && checksums hwtally* >SHA256SUMS)

rm -rf build-dist
mv "$out" build-dist
printf '%s\n' build-dist/*
