#!/usr/bin/env bash
# Unpacks Debian's arm64 kernel into DIR/kernel, and packages with their dependencies into DIR/root.
# apt gets a private state, so this needs no root and leaves the host's packages alone. It uses the
# host's sources; where those are not Debian's, set HWTALLY_GUEST_SOURCES to a sources.list that is.
#
#   scripts/guest-fetch.sh DIR PACKAGE...
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh

dir=$1
shift
state=$dir/apt
apt_options=(-c "$state/apt.conf")

prepare_apt() {
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    cat >"$state/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Dir::Cache "$state";
Dir::State "$state";
Dir::State::status "$state/status";
END
    if [[ -n ${HWTALLY_GUEST_SOURCES:-} ]]; then
        apt_options+=(-o "Dir::Etc::SourceList=$HWTALLY_GUEST_SOURCES" -o Dir::Etc::SourceParts=-)
    fi
    # A third-party source with no arm64 packages fails the update, and does no harm.
    apt-get "${apt_options[@]}" -qq update || true
}

fetch_kernel() {
    local package
    # The name of the real package holds a version; the meta-package knows which.
    package=$(apt-cache "${apt_options[@]}" depends "$guest_kernel" |
        awk '/Depends: linux-image/ && !found++ { print $2 }') || true
    [[ -n $package ]] || die "apt has no $guest_kernel; set HWTALLY_GUEST_SOURCES to the full" \
        "path of a sources.list for Debian"
    (cd "$state" && quietly apt-get "${apt_options[@]}" download "$package")
    dpkg-deb --fsys-tarfile "$state/$package"_*.deb |
        tar -xO --wildcards './boot/vmlinuz-*' >"$dir/kernel"
}

fetch_packages() {
    local archive
    quietly apt-get "${apt_options[@]}" install --yes --download-only "$@"
    # With /usr merged, a file is in the same place whichever Debian release it comes from.
    mkdir -p "$dir"/root/usr/{bin,lib}
    ln -sfn usr/bin "$dir/root/bin"
    ln -sfn usr/lib "$dir/root/lib"
    for archive in "$state"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$dir/root"
    done
}

# Other clones share this folder.
mkdir -p "$dir/fetched"
exec 9>"$dir/lock"
flock 9

missing=()
for package in "$guest_kernel" "$@"; do
    [[ -f $dir/fetched/$package ]] || missing+=("$package")
done
[[ ${#missing[@]} -gt 0 ]] || exit 0

echo "Fetching ${missing[*]} for arm64 into $dir"
rm -rf "$state"
prepare_apt
[[ -f $dir/fetched/$guest_kernel ]] || fetch_kernel
fetch_packages "$@"
(cd "$dir/fetched" && touch "${missing[@]}")
rm -rf "$state"
