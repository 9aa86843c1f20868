# Programs for the arm64 guest. scripts/guest.sh builds them, and the scripts in cases/ run them.
if(NOT HWTALLY_BUILD_TESTS)
  add_subdirectory(../support support)
  add_subdirectory(../contract contract)
endif()

# What goes into the guest's /bin.
set(programs bench_reads hwtally_cli spin contract_native)

# Static, so that no dynamic loader adds to its count.
add_executable(spin spin.c)
target_link_options(spin PRIVATE -static)
target_link_libraries(spin PRIVATE Threads::Threads)

add_executable(split split.c)
target_compile_options(split PRIVATE -fno-omit-frame-pointer -fno-optimize-sibling-calls)
list(APPEND programs split)

add_executable(spin_marked spin_marked.c)
target_link_libraries(spin_marked PRIVATE hwtally)
list(APPEND programs spin_marked)

add_executable(loops_bench loops_bench.c)
target_link_libraries(loops_bench PRIVATE hwtally)
list(APPEND programs loops_bench)

add_library(guest_measure OBJECT measure.c)
target_include_directories(guest_measure PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(guest_measure PUBLIC PkgConfig::CMOCKA)

macro(add_guest_test name source library)
  add_executable(guest_${name} ${source})
  target_link_libraries(guest_${name} PRIVATE guest_measure ${library})
  set_target_properties(guest_${name} PROPERTIES OUTPUT_NAME test_${name})
  list(APPEND programs guest_${name})
endmacro()

foreach(name exact multiplex no_pmu permissions)
  add_guest_test(${name} test_${name}.c hwtally)
endforeach()

foreach(name read_cost region_cost)
  add_guest_test(${name}_static test_${name}.c hwtally)
  add_guest_test(${name}_shared test_${name}.c hwtally_shared)
  target_compile_definitions(guest_${name}_static PRIVATE LINKAGE="static")
  target_compile_definitions(guest_${name}_shared PRIVATE LINKAGE="shared")
endforeach()

list(TRANSFORM programs REPLACE "(.+)" "$<$<TARGET_EXISTS:\\1>:$<TARGET_FILE:\\1>>\n")
string(CONCAT listing ${programs})
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/guest-programs.txt" CONTENT "${listing}")
