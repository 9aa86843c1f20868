#!/usr/bin/env bash
# Checks every source file that git does not ignore.
#
#   scripts/lint.sh            all checks
#   scripts/lint.sh CHECK...   some of: layout layers shell python rust ruby workflows page tidy
#   scripts/lint.sh format     rewrite the code in the project's layout
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh
. scripts/rust-toolchain.sh

# files PATHSPEC...: the matching files, each ended by a NUL.
files() {
    local file
    git ls-files -z --cached --others --exclude-standard -- "$@" | while read -rd '' file; do
        [[ ! -f $file ]] || printf '%s\0' "$file"
    done
}

check_layout() {
    files '*.c' '*.h' '*.cpp' '*.hpp' '*.js' | xargs -0r clang-format --dry-run --Werror
}

check_layers() {
    scripts/layers.py
}

check_tidy() {
    configure build-lint -DHWTALLY_BUILD_TESTS=ON -DHWTALLY_BUILD_GUEST_TESTS=ON || return
    # clang-tidy would analyse a file once for each target that it is compiled into.
    mkdir -p build-lint/unique
    jq 'unique_by(.file)' build-lint/compile_commands.json \
        >build-lint/unique/compile_commands.json || return
    # TIDY_NODES limits how many states of each function the static analyser explores.
    local depth=(--extra-arg={-Xclang,-analyzer-config,-Xclang,"max-nodes=${TIDY_NODES:-225000}"})
    # Without carets clang does not count aloud the warnings that it hid in system headers.
    files '*.c' '*.cpp' | xargs -0r -n 1 -P "$(job_count)" clang-tidy --quiet "${depth[@]}" \
        -p build-lint/unique --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
}

check_shell() {
    files '*.sh' '*.bash' .ci/run | xargs -0r shellcheck --external-sources
}

check_python() {
    local status=0
    files '*.py' '*.pyi' | xargs -0r black --quiet --check --diff || status=1
    files '*.py' | xargs -0r flake8 || status=1
    files '*.py' ':!tests' | xargs -0r mypy --strict --cache-dir build-lint/mypy || status=1
    return $status
}

# In a subshell, since the toolchain may change PATH.
check_rust() (
    use_rust
    local options=(--manifest-path bindings/rust/Cargo.toml --config tests/rust/cargo.toml --quiet
        --release --all-features)
    export CFLAGS=$rust_test_cflags RUSTDOCFLAGS=-Dwarnings
    format_rust --check || return
    cargo clippy "${options[@]}" --all-targets -- -D warnings || return
    cargo doc "${options[@]}" --no-deps
)

format_rust() {
    files '*.rs' | xargs -0r rustfmt --edition 2024 --config-path bindings/rust/rustfmt.toml "$@"
}

check_ruby() {
    rubocop --format quiet
}

check_workflows() {
    conda_tool "$workflow_linter" actionlint
    actionlint .github/workflows/*.yml || return
    # shellcheck disable=SC2016
    sed -n '/^```yaml$/,/^```$/{/^```/!p}' docs/diff.md | actionlint -stdin-filename docs/diff.md -
}

check_page() {
    local status=0
    # Debian's modules are not on the path of a Node.js that came from somewhere else.
    files '*.js' | NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs xargs -0r eslint -f unix || status=1
    tsc --project cli/formats/page || status=1
    return $status
}

# Outside a checkout there would be no files to check, and so nothing to fail.
git rev-parse --git-dir >/dev/null

if [[ ${1:-} == format ]]; then
    files '*.c' '*.h' '*.cpp' '*.hpp' '*.js' | xargs -0r clang-format -i
    files '*.py' '*.pyi' | xargs -0r black --quiet
    use_rust
    format_rust
    exit
fi

all_checks=(layout layers shell python rust ruby workflows page tidy)
[[ $# -gt 0 ]] || set -- "${all_checks[@]}"
failed=""
for check; do
    have "check_$check" || die "there is no check named $check; try: ${all_checks[*]}"
    "check_$check" || failed+=" $check"
done
[[ -z $failed ]] || die "failed:$failed"
echo "lint: passed $*"
