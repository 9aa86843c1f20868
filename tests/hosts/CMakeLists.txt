# The library inside programs that close descriptors, have small stacks, load plug-ins and so on.

add_library(host_test_support STATIC host.c ../regions/case.c)
target_include_directories(host_test_support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(host_test_support PUBLIC test_support hwtally)

set(topics stacks streams)
if(NOT hwtally_for_macos)
  list(APPEND topics benchmarks coroutines descriptors limits plugins prctl)
endif()
if(NOT hwtally_for_macos AND HWTALLY_BUILD_CLI)
  list(APPEND topics workers)
endif()
foreach(topic IN LISTS topics)
  hwtally_add_test(hosts_${topic} SOURCES test_${topic}.c LIBRARIES host_test_support)
endforeach()

if(TARGET hosts_plugins)
  add_library(host_plugin MODULE plugin.c)
  target_link_libraries(host_plugin PRIVATE hwtally)
  add_dependencies(hosts_plugins host_plugin)
  target_compile_definitions(hosts_plugins PRIVATE "PLUGIN=\"$<TARGET_FILE:host_plugin>\"")
endif()
if(TARGET hosts_workers)
  add_dependencies(hosts_workers hwtally_cli host_plugin)
  target_compile_definitions(hosts_workers PRIVATE "PLUGIN=\"$<TARGET_FILE:host_plugin>\""
                                                   "HWTALLY=\"$<TARGET_FILE:hwtally_cli>\"")
endif()
