#!/usr/bin/env bash
# Builds with gcov in build-coverage, runs the tests, and prints the line coverage of the library and
# the command. It fails if a test does, or if under 90% of the library's lines ran.
#
#   scripts/coverage.sh             the whole suite
#   scripts/coverage.sh OPTION...   with these options for ctest, such as -E restore
#
# build-coverage/missed.txt lists the lines that never ran.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

folder=build-coverage
least_percent=90

[[ $(uname) == Linux ]] || die "only Linux builds the code of both systems"
for tool in gcc gcov gcovr jq; do
    have $tool || die "$tool is missing; run: apt install gcc gcovr jq"
done

export CC=gcc CXX=g++

# The launcher and the children of tests end by _exit, which would save no counts. Some tests limit
# files to a few bytes, and saving there would kill the program.
mkdir -p $folder
$CC -fPIC -c -x c -o $folder/exit.o - <<'END'
#include <sys/resource.h>
void __gcov_dump(void), __real___gcov_exit(void), __real__exit(int);
static int may_save(void)
{
    struct rlimit size;
    return getrlimit(RLIMIT_FSIZE, &size) != 0 || size.rlim_cur == RLIM_INFINITY;
}
void __wrap___gcov_exit(void) { if (may_save()) __real___gcov_exit(); }
void __wrap__exit(int status) { if (may_save()) __gcov_dump(); __real__exit(status); }
END

# The last run left the plain library in its place.
rm -f $folder/libhwtally.a
# Threads would lose each other's counts without atomic updates.
build $folder -DCMAKE_BUILD_TYPE=Debug -DHWTALLY_BUILD_TESTS=ON \
    -DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic' \
    -DCMAKE_EXE_LINKER_FLAGS="--coverage -Wl,--wrap=_exit,--wrap=__gcov_exit '$PWD/$folder/exit.o'"

# Tests count the workload's instructions, and gcov would add millions of its own. They link programs
# with the library as the manual says, without gcov's. A preloaded library would save past a limit.
configure $folder/plain -DHWTALLY_BUILD_TESTS=ON
quietly cmake --build $folder/plain --parallel "$(job_count)" --target simulated_workload \
    libhwtally.a mishaps
cp $folder/plain/libhwtally.a $folder/
cp $folder/plain/tests/cli/{simulated_workload,libmishaps.so} $folder/tests/cli/

find $folder -name '*.gcda' -delete

# Some tests run as another user, whose complaints that it cannot save counts would be in the way.
export GCOV_ERROR_FILE=/dev/null
tests_status=0
ctest --test-dir $folder --parallel "$(job_count)" --output-on-failure \
    --no-tests=error "$@" || tests_status=$?

# An object that no test ran has no counts, and gcovr takes all its lines as missed. A fork or
# a signal can make a branch's count negative, which gcovr cannot parse; branches are not used here.
quietly gcovr --root . --object-directory $folder --gcov-ignore-parse-errors \
    --filter src/ --filter cli/ \
    --json-summary $folder/summary.json --txt $folder/missed.txt $folder/src $folder/cli

unbuilt=$(comm -23 <(find "$PWD"/{src,cli} -name '*.c' | sort) \
    <(jq -r '.[].file' $folder/compile_commands.json | sort -u))
[[ -z $unbuilt ]] || die "these are in no target, and so could not be counted: $unbuilt"

# shellcheck disable=SC2016
jq -r 'def row($name): [$name, (map(.line_covered) | add), (map(.line_total) | add)] | @tsv;
       ("src", "cli") as $top | [.files[] | select(.filename | startswith($top + "/"))]
       | map(.folder = (.filename | sub("/[^/]*$"; "")))
       | (group_by(.folder)[] | row(.[0].folder)), row("all of " + $top)' $folder/summary.json |
    awk -F '\t' -v least=$least_percent '
        { printf "%-22s %5d of %5d lines  %5.1f%%\n", $1, $2, $3, 100 * $2 / $3 }
        $1 == "all of src" { is_enough = 100 * $2 >= least * $3; print "" }
        END { exit !is_enough }' || die "under $least_percent% of src ran; see $folder/missed.txt"
[[ $tests_status -eq 0 ]] || die "some tests failed"
