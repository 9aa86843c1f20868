# Named regions. What needs no real kernel runs on the model of XNU, where every count is exact.

add_library(region_test_support STATIC case.c)
target_include_directories(region_test_support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(region_test_support PUBLIC test_support)

if(TARGET hwtally_on_xnu_model)
  foreach(topic marks mistakes mac allocation)
    hwtally_add_test(regions_${topic} SOURCES test_${topic}.c
                     LIBRARIES region_test_support hwtally_on_xnu_model)
  endforeach()
  target_sources(regions_marks PRIVATE compiled_out.c)
  target_link_libraries(regions_allocation PRIVATE failing_alloc)
endif()
foreach(topic pages environment display)
  hwtally_add_test(regions_${topic} SOURCES test_${topic}.c LIBRARIES region_test_support hwtally)
endforeach()

add_library(region_plugin SHARED plugin.c)
target_link_libraries(region_plugin PRIVATE hwtally)
add_dependencies(regions_environment region_plugin)
target_compile_definitions(regions_environment PRIVATE "PLUGIN=\"$<TARGET_FILE:region_plugin>\"")

# The project itself needs no C++ compiler, so a script asks for one and skips if there is none.
set(flags -std=c++11 -Wall -Wextra -Wpedantic -Werror -I${PROJECT_SOURCE_DIR}/include)
if(HWTALLY_SANITIZE)
  list(APPEND flags -fsanitize=${HWTALLY_SANITIZE})
endif()
separate_arguments(link_flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
if(HWTALLY_MAC_ON_MODEL)
  list(APPEND link_flags $<TARGET_FILE:xnu_model>)
endif()
add_test(NAME regions_cpp
  COMMAND sh -c [[echo | "$0" -x c++ -include string -E - >/dev/null || exit 77
                  "$0" "$@" -o regions_cpp && ./regions_cpp]]
          ${CMAKE_C_COMPILER} ${flags} ${CMAKE_CURRENT_SOURCE_DIR}/test_cpp.cpp
          $<TARGET_FILE:hwtally> ${link_flags} -lstdc++ -pthread -ldl -lm)
set_tests_properties(regions_cpp PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
