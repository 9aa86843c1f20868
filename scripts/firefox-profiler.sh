#!/usr/bin/env bash
# Has the Firefox Profiler's own command read what --firefox writes. Needs npm's registry once.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. scripts/packages.sh

if ! have npm || [[ $(node -p 'parseInt(process.versions.node)') -lt 20 ]]; then
    conda_fetch "$firefox_profiler_node" "Node.js 20 or later"
    PATH=$conda_programs:$PATH
fi
prefix=$(cache_dir)/${firefox_profiler##*/}
export PROFILER_CLI=$prefix/node_modules/.bin/profiler-cli
[[ -x $PROFILER_CLI ]] ||
    quietly npm install --prefix "$prefix" --ignore-scripts --no-audit "$firefox_profiler"

[[ -f build/CTestTestfile.cmake ]] || configure build -DHWTALLY_BUILD_TESTS=ON
quietly cmake --build build --parallel "$(job_count)" --target hwtally_cli
ctest --test-dir build --output-on-failure --no-tests=error --tests-regex '^cli_time_order$'
