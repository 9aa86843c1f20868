cmake_minimum_required(VERSION 3.16)
include(cmake/version.cmake)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}" hwtally_is_top_level)

# project(VERSION) would lend our version to a parent project that has none.
project(hwtally LANGUAGES C DESCRIPTION "The CPU's performance counters on macOS and Linux")
set(PROJECT_VERSION ${hwtally_version})
string(REGEX MATCH "^[0-9]+" PROJECT_VERSION_MAJOR ${hwtally_version})

# A parent project gets the library alone, and no entries in its cache. It may still set any of
# these as a variable.
if(hwtally_is_top_level)
  option(HWTALLY_BUILD_CLI "Build the hwtally command" ON)
  option(HWTALLY_BUILD_EXAMPLES "Build the examples" ON)
  option(HWTALLY_BUILD_TESTS "Build the tests; needs cmocka, libplist and pytest" OFF)
  option(HWTALLY_BUILD_GUEST_TESTS "Build the tests that run in the arm64 guest" OFF)
  option(HWTALLY_MAC_ON_MODEL "For tests: build on Linux what a Mac builds, over the XNU model" OFF)
  option(HWTALLY_BUILD_BENCHMARKS "Build the programs that measure hwtally itself" OFF)
  option(HWTALLY_INSTALL "Give cmake --install the libraries, headers and manual" ON)
  option(HWTALLY_WERROR "Treat warnings as errors" OFF)
  set(HWTALLY_SANITIZE "" CACHE STRING "A list for -fsanitize, such as address,undefined")

  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
  # A parent's -Werror must not meet warnings that it never asked for.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                      -Wmissing-prototypes -Wformat=2 -Wundef -Wvla)
else()
  # A parent's include_directories() reach here, and may have a base/error.h of their own.
  include_directories(BEFORE include src)
  # So do its definitions. This one is meant for the parent's own code.
  add_compile_options(-UHWTALLY_NO_REGIONS)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE)
if(HWTALLY_WERROR)
  add_compile_options(-Werror)
endif()
if(HWTALLY_SANITIZE)
  add_compile_options(-fsanitize=${HWTALLY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HWTALLY_SANITIZE})
endif()

find_package(Threads REQUIRED)

set(hwtally_for_macos ${APPLE})
if(HWTALLY_MAC_ON_MODEL)
  include(tests/mac_on_model.cmake)
endif()

if(hwtally_is_top_level OR HWTALLY_INSTALL)
  add_subdirectory(src)
else()
  # Only the library that the parent links is built.
  add_subdirectory(src EXCLUDE_FROM_ALL)
endif()
if(HWTALLY_INSTALL)
  include(cmake/install.cmake)
endif()
if(HWTALLY_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(HWTALLY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(HWTALLY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/ways_in)
endif()
if(HWTALLY_BUILD_BENCHMARKS OR HWTALLY_BUILD_GUEST_TESTS)
  add_subdirectory(benchmarks)
endif()
if(HWTALLY_BUILD_GUEST_TESTS)
  add_subdirectory(tests/guest)
endif()
