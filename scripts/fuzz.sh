#!/usr/bin/env bash
# Runs the targets in tests/fuzz under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   scripts/fuzz.sh [SECONDS] [TARGET...]    each target for that long; all for 60 s by default
#
# It needs clang and its runtime. Corpora, logs and failing inputs stay in build-fuzz/runs/TARGET.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

seconds=60
if [[ ${1:-} =~ ^[0-9]+$ ]]; then
    seconds=$((10#$1))
    shift
fi
[[ $seconds -gt 0 ]] || die "give at least 1 second"
known=(tests/fuzz/seeds/*)
known=("${known[@]##*/}")
[[ $# -gt 0 ]] || set -- "${known[@]}"
for target; do
    [[ " ${known[*]} " == *" $target "* ]] || die "there is no target '$target'; try ${known[*]}"
done
[[ $(uname) == Linux ]] || die "the targets need Linux"
have clang || die "libFuzzer comes with clang: run \`apt install clang libclang-rt-dev\`"

configure build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -g" \
    -DHWTALLY_BUILD_TESTS=ON -DHWTALLY_BUILD_EXAMPLES=OFF \
    -DHWTALLY_SANITIZE=address,undefined,fuzzer-no-link
cmake --build build-fuzz --parallel "$(job_count)" --target "${@/#/fuzz_}"

failed=""
for target; do
    folder=build-fuzz/runs/$target
    mkdir -p "$folder/corpus"
    if "build-fuzz/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=8192 \
        -rss_limit_mb=2048 -timeout=25 -artifact_prefix="$folder/" \
        "$folder/corpus" "tests/fuzz/seeds/$target" >"$folder/log" 2>&1; then
        echo "$target: $(grep -a DONE "$folder/log")"
    else
        tail -n 60 "$folder/log"
        failed+=" $target"
    fi
done
[[ -z $failed ]] || die "failed:$failed; once it is fixed, add the input to tests/fuzz/seeds"
