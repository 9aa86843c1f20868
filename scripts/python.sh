#!/usr/bin/env bash
# Builds the Python package, installs it, and runs tests/python. Needs Debian, but no package index.
#
#   scripts/python.sh [PYTEST OPTIONS...]
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

[[ -f /etc/debian_version ]] || die "these tests use Debian's Python packages, and so need Debian"
scripts/install-packages.sh python

# The command, its simulator, and the extension over the model of macOS.
[[ -d build/python/CMakeFiles/python_on_mac.dir ]] ||
    quietly cmake -S . -B build -DHWTALLY_BUILD_TESTS=ON
quietly cmake --build build --parallel "$(job_count)" \
    --target hwtally_cli hwtally_simulator python_on_mac xnu
export HWTALLY_BUILD=$PWD/build

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The packages are made from a repository whose one commit is the working tree.
mkdir "$work/clone"
git ls-files -z --cached --others --exclude-standard -- LICENSE include src bindings/python |
    tar --null --ignore-failed-read -cf - -T - | tar -xf - -C "$work/clone"
git -C "$work/clone" init --quiet
git -C "$work/clone" add --all
git -C "$work/clone" -c user.name='Test Suite' -c user.email=suite@example.org commit -qm Snapshot
export HWTALLY_URL=file://$work/clone HWTALLY_DIST=$work/dist

# Three builds share one compilation. They differ only in their environments' empty include folders.
export CC="ccache gcc" CFLAGS="-O0 -g0 -MD" CCACHE_DIR=$work/ccache CCACHE_DEPEND=1
export CCACHE_IGNOREOPTIONS="-I$work/*" CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
export PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels
export PIP_NO_CACHE_DIR=1 TMPDIR=$work
quietly /usr/bin/python3 -m build --no-isolation --outdir "$work/dist" "$work/clone/bindings/python"
/usr/bin/python3 -m venv --without-pip --system-site-packages "$work/venv"
quietly "$work/venv/bin/python" -m pip install "$work"/dist/*.whl

PYTHONDONTWRITEBYTECODE=1 "$work/venv/bin/python" -m pytest -q -rs -p no:cacheprovider \
    --basetemp "$work/tests" tests/python "$@"
