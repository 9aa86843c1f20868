#!/usr/bin/env bash
# Runs the suites that `make test` runs on a Mac, as an ordinary user, on the XNU model. The
# library and the command are the macOS ones, and the tests take their macOS branches. Run by root,
# it then runs the tests that a Mac runs under sudo.
#
#   scripts/mac-on-model.sh [MACHINE...]    specs from xnu_model.h; m1, m4, m6 and guest by default
#   TESTS=REGEX scripts/mac-on-model.sh     only those tests
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

nobody=65534
not_on_a_mac=(chromium fish go hyperfine localedef mpirun perf setpriv unshare valgrind xz)

# An ordinary user may be unable to read the checkout, so the work is done in a copy.
work=$(mktemp -d /tmp/hwtally-mac-XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir "$work"/{source,bin,home}
git ls-files -z --cached --others --exclude-standard |
    tar --null --ignore-failed-read -cf - -T - | tar -xf - -C "$work/source"
ln -s /usr/bin/* "$work/bin"
(cd "$work/bin" && rm -f "${not_on_a_mac[@]}")

cd "$work/source"
PATH=$work/bin build build -DHWTALLY_MAC_ON_MODEL=ON -DHWTALLY_BUILD_TESTS=ON \
    -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1
model=$PWD/build/tests/model/xnu

as_user=()
if [[ $EUID -eq 0 ]]; then
    chown -R $nobody:$nobody "$work/source" "$work/home"
    as_user=("$(command -v setpriv)" --reuid="$nobody" --regid="$nobody" --clear-groups)
fi

# on_mac SPEC COMMAND...: with the model loaded into every program, so that it sees each fork.
on_mac() {
    "$model/xnu" boot "$work/machine" "$1,host-work"
    env -i HOME="$work/home" PATH="$work/bin" LANG=C.UTF-8 XNU_MODEL="$work/machine" \
        LD_PRELOAD="$model/libxnu_model.so" "${@:2}"
}

[[ $# -gt 0 ]] || set -- m1 m4 m6 guest
ctest=(ctest --test-dir build --output-on-failure --no-tests=error)
# These suites use no counter, or skip on a Mac, so the first machine speaks for the others.
same_on_all='^(stats_.*|cli_(mac_.*|limits.*|layers|manual|usage|report|diff|re(leased|saved)_.*))$'
# These are about processes and files, which every Mac treats alike.
same_on_all+='|^cli_(git.*|lockstep|left_running|stdout|compare_words|output_files|saving)$'
# This is slow, and cli_git_modes runs the same code.
failed=() left_out='^cli_git$'
[[ -z ${TESTS:-}${ALL_SUITES:-} ]] || left_out='^$'
for machine; do
    printf '\n--- %s, as a user\n' "$machine"
    on_mac "$machine,user" "${as_user[@]}" "${ctest[@]}" --parallel "$(job_count)" \
        --tests-regex "${TESTS:-.}" --exclude-regex "$left_out" || failed+=("$machine")
    [[ -n ${TESTS:-} ]] || left_out=$same_on_all
done
for machine; do
    [[ $EUID -eq 0 ]] || break
    printf '\n--- %s, under sudo\n' "$machine"
    on_mac "$machine" SUDO_UID=$nobody SUDO_GID=$nobody "${ctest[@]}" --tests-regex cli_as_root ||
        failed+=("$machine under sudo")
done
[[ ${#failed[@]} -eq 0 ]] || die "tests failed on: ${failed[*]}"
