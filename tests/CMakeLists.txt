find_package(PkgConfig REQUIRED)
pkg_check_modules(PLIST REQUIRED IMPORTED_TARGET libplist-2.0)

# Apple's real databases cannot be shipped. Tests that need them skip if there are none.
find_path(HWTALLY_KPEP_DIR NAMES . PATHS ${PROJECT_SOURCE_DIR}/../shared/kpep /usr/share/kpep
          NO_DEFAULT_PATH DOC "A folder of Apple's event databases, for tests")

add_subdirectory(support)

# Both models replace parts of a Linux system, so a Mac tests against its own kernel instead.
if(NOT hwtally_for_macos)
  add_library(failing_alloc OBJECT support/failing_alloc.c)
  foreach(function malloc calloc realloc aligned_alloc posix_memalign strdup strndup free)
    target_link_options(failing_alloc INTERFACE LINKER:--wrap=${function})
  endforeach()

  add_subdirectory(model/perf)
  hwtally_assemble(hwtally_on_perf_model STATIC hwtally_linux hwtally_apple_paths)
  target_link_libraries(hwtally_on_perf_model PUBLIC perf_model)

  add_subdirectory(model/xnu)
  target_include_directories(hwtally_darwin PRIVATE model/xnu/sdk)
  if(TARGET cli_darwin)
    target_include_directories(cli_darwin PRIVATE model/xnu/sdk)
  endif()
  hwtally_add_part(model_paths support/model_paths.c)
  target_include_directories(model_paths PRIVATE model/xnu/include)
  hwtally_assemble(hwtally_on_xnu_model STATIC hwtally_darwin model_paths)
  target_link_libraries(hwtally_on_xnu_model PUBLIC xnu_model)

  add_subdirectory(apple)
  add_subdirectory(../bindings/python ${PROJECT_BINARY_DIR}/python)
endif()

add_subdirectory(regions)
add_subdirectory(unit)
add_subdirectory(released)
add_subdirectory(stats)
add_subdirectory(contract)
add_subdirectory(hosts)
if(HWTALLY_BUILD_CLI)
  add_subdirectory(cli)
  add_subdirectory(bench)
endif()
# This comes after cli, which finds Python.
if(NOT hwtally_for_macos)
  add_subdirectory(linux)
endif()
# These need the GNU linker, and both halves of the command.
if(HWTALLY_BUILD_CLI AND NOT hwtally_for_macos)
  add_subdirectory(fuzz)
endif()
