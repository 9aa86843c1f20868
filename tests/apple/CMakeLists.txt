# The macOS back ends, run on the model of XNU.

add_library(apple_test_support STATIC mac.c)
target_link_libraries(apple_test_support PUBLIC test_support hwtally_on_xnu_model)

foreach(topic allocation catalog cores counting errors frameworks interference kernel_failures
              lease lease_export no_root passes per_cpu plist process_life real_databases
              reported_faults restore stress thread_totals thread_usage)
  hwtally_add_test(apple_${topic} SOURCES test_${topic}.c LIBRARIES apple_test_support)
endforeach()

target_link_libraries(apple_allocation PRIVATE failing_alloc)
foreach(topic catalog plist real_databases)
  target_sources(apple_${topic} PRIVATE databases.c)
  target_link_libraries(apple_${topic} PRIVATE PkgConfig::PLIST)
endforeach()
target_sources(apple_thread_totals PRIVATE ${PROJECT_SOURCE_DIR}/cli/measure/darwin/thread_totals.c)
foreach(topic lease_export passes thread_totals)
  target_include_directories(apple_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/cli)
endforeach()
foreach(topic passes real_databases)
  target_compile_definitions(apple_${topic} PRIVATE "KPEP_DIR=\"${HWTALLY_KPEP_DIR}\"")
endforeach()

# The command's sink and its decoder need little else of the command.
set(profile profile/builder.c profile/intern.c profile/names.c sample/counts.c sample/sink.c
            sample/stretches.c
            sample/darwin/decoder.c sample/darwin/stacks.c sample/darwin/tree.c
            symbols/spaces.c symbols/symboliser.c symbols/naming_progress.c
            process/signals.c support/errors.c support/fatal_signal.c support/invoker.c
            support/progress.c
            symbols/build_id.c symbols/darwin/image.c symbols/darwin/macho.c symbols/darwin/slices.c
            symbols/darwin/mappings.c measure/darwin/thread_ids.c)
list(TRANSFORM profile PREPEND ${PROJECT_SOURCE_DIR}/cli/)
hwtally_add_test(apple_samples SOURCES test_samples.c ${profile} LIBRARIES apple_test_support)
target_include_directories(apple_samples PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/cli)
