#!/usr/bin/env bash
# Installs whatever is missing from one group of the packages in packages.sh.
#
#   scripts/install-packages.sh build|run|test|lint|guest|bench|cross|fuzz|coverage|python|ci
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh

# A package named after a command is not needed if that command came from somewhere else.
apt_has() {
    have "$1" || [[ $(dpkg-query -W -f '<${db:Status-Status}>' "$1" 2>&1) == *"<installed>"* ]]
}

brew_has() {
    have "$1" || brew list --versions "$1" >/dev/null 2>&1
}

# missing_from LIST TEST: the packages for which the function TEST fails, each once.
missing_from() {
    local package
    for package in $1; do
        "$2" "$package" || echo "$package"
    done | sort -u | xargs
}

install_with_apt() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    read -ra missing <<<"$(missing_from "$1" apt_has)"
    [[ ${#missing[@]} -gt 0 ]] || return 0

    if [[ $EUID -ne 0 ]]; then
        have sudo || die "packages are missing; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}"
    # One unreachable third-party source fails the update, but need not stop the installation.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

install_with_brew() {
    local missing
    xcode-select -p >/dev/null 2>&1 || die "there is no compiler; run: xcode-select --install"
    read -ra missing <<<"$(missing_from "$1" brew_has)"
    [[ ${#missing[@]} -gt 0 ]] || return 0

    have brew || die "install Homebrew, or get these another way: ${missing[*]}"
    echo "Installing ${missing[*]}"
    brew install "${missing[@]}"
}

install_with_pip() {
    local modules
    read -ra modules <<<"$1"
    if ! build/venv/bin/python3 -c "import ${1// /,}" 2>/dev/null; then
        echo "Installing $1 into build/venv"
        python3 -m venv build/venv
        build/venv/bin/python3 -m pip install --quiet "${modules[@]}"
    fi
}

case ${1:-} in
build | run | test | lint | guest | bench | cross | fuzz | coverage | python | ci) group=$1 ;;
*) die "name one group: build, run, test, lint, guest, bench, cross, fuzz, coverage, python or ci" ;;
esac
apt_list=apt_$group
brew_list=brew_$group

if [[ $(uname -s) == Darwin && -n ${!brew_list:-} ]]; then
    install_with_brew "${!brew_list}"
    [[ $group != test && $group != bench ]] || install_with_pip "$pip_test"
elif [[ -f /etc/debian_version ]]; then
    install_with_apt "${!apt_list}"
else
    # They may well be there already, so carry on.
    echo "If the next step fails, install this system's equivalents of these Debian packages:"
    echo "    $(missing_from "${!apt_list}" have)"
fi
