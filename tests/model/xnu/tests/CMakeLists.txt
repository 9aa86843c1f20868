pkg_check_modules(XNU_CMOCKA REQUIRED IMPORTED_TARGET cmocka)

if(NOT DEFINED HWTALLY_KPEP_DIR)
  set(HWTALLY_KPEP_DIR ${PROJECT_SOURCE_DIR}/../shared/kpep)
endif()

add_library(xnu_test_support STATIC support.c)
target_link_libraries(xnu_test_support PUBLIC xnu_model PkgConfig::XNU_CMOCKA ${CMAKE_DL_LIBS})
target_compile_definitions(xnu_test_support PUBLIC "XNU_TOOL=\"$<TARGET_FILE:xnu>\"")
add_dependencies(xnu_test_support xnu)

foreach(name kpc kpep recount sampling trace)
  add_executable(xnu_${name}_test ${name}_test.c)
  target_link_libraries(xnu_${name}_test PRIVATE xnu_test_support)
  add_test(NAME xnu.${name} COMMAND xnu_${name}_test)
  set_tests_properties(xnu.${name} PROPERTIES TIMEOUT 120)
endforeach()
target_include_directories(xnu_kpep_test PRIVATE ${XNU_PLIST_INCLUDE_DIRS})

add_test(NAME xnu.kpep_real COMMAND xnu_kpep_test ${HWTALLY_KPEP_DIR})
set_tests_properties(xnu.kpep_real PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
