# Shortcuts over CMake, which is the build system.
#
#   make            build the library, the command and the examples into build/
#   make run        install missing packages, build, and count a workload; CMD='...' for your own
#   make test       install missing packages, build, and run the tests
#   make guest      run the tests that need a PMU in an emulated arm64 machine; CASES='...' for some
#   make bench      measure hwtally beside perf, PAPI and hyperfine; PARTS='...' for some
#   make cross      compile and link for macOS
#   make fuzz       run each parser under libFuzzer; SECONDS_EACH=300 for longer
#   make coverage   run the tests under gcov, and show the share of lines that ran
#   make lint       check style and run the static analysers; make format mends the layout
#   make clean      remove everything that was built
#   make help       show this list

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=

# CMD reaches the shell as typed. Make would expand each $ in it on exporting it or handing it down.
export HWTALLY_CMD := $(value CMD)
unexport CMD
MAKEOVERRIDES =
MAKEFLAGS += --no-print-directory

.PHONY: all run test guest bench cross fuzz coverage lint format clean help
.NOTPARALLEL:

all:
	cmake -S . -B build -DCMAKE_RULE_MESSAGES=OFF $(CMAKE_FLAGS)
	cmake --build build --parallel $(JOBS)

run: packages-run all
	@scripts/demo.sh

# On a Mac the tests' Python modules are in build/venv.
test: packages-test
	PATH="$$PWD/build/venv/bin:$$PATH" cmake -S . -B build -DHWTALLY_BUILD_TESTS=ON $(CMAKE_FLAGS)
	cmake --build build --parallel $(JOBS)
	cd build && ctest --parallel $(JOBS) --output-on-failure

guest: packages-guest
	scripts/guest.sh $(CASES)

bench: packages-bench
	PATH="$$PWD/build/venv/bin:$$PATH" scripts/bench.sh $(PARTS)

cross: packages-cross
	scripts/cross-build.sh

fuzz: packages-fuzz
	scripts/fuzz.sh $(SECONDS_EACH)

coverage: packages-coverage
	scripts/coverage.sh

lint: packages-lint
	scripts/lint.sh

format: packages-lint
	scripts/lint.sh format

clean:
	rm -rf build build-*/

help:
	@sed -n 's/^#   make/make/p' Makefile

packages-%:
	@scripts/install-packages.sh $*
