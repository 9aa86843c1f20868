# One suite for the promises of hwtally/counters.h, linked with each kind of rig.
add_library(contract OBJECT contract.c guards.c lifecycle.c requests.c snapshots.c)
target_link_libraries(contract PUBLIC test_support)

hwtally_add_test(contract_native SOURCES rig_native.c LIBRARIES contract hwtally)
if(TARGET hwtally_simulator AND NOT HWTALLY_SANITIZE)
  add_test(NAME contract_simulator
           COMMAND hwtally_cli stat --simulate -e instructions $<TARGET_FILE:contract_native> simulator)
  set_tests_properties(contract_simulator PROPERTIES TIMEOUT 300)
endif()
if(TARGET hwtally_on_perf_model)
  hwtally_add_test(contract_perf SOURCES rig_perf.c LIBRARIES contract hwtally_on_perf_model)
  hwtally_add_test(contract_xnu SOURCES rig_xnu.c LIBRARIES contract hwtally_on_xnu_model)
endif()

# The same for the generated hwtally.c, built as its users build it. Sanitizers would find nothing
# there that they do not find in its parts.
if(NOT HWTALLY_SANITIZE)
  set(single ${PROJECT_BINARY_DIR}/single)
  set_source_files_properties(${single}/hwtally.c PROPERTIES GENERATED ON
                              COMPILE_OPTIONS "-g0;-U_GNU_SOURCE;-U_DARWIN_C_SOURCE")
  add_custom_command(OUTPUT single_on_model.c DEPENDS ${single}/hwtally.c single_on_model.cmake
                     COMMAND ${CMAKE_COMMAND} -DINPUT=${single}/hwtally.c -DOUTPUT=single_on_model.c
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/single_on_model.cmake VERBATIM)
  set_source_files_properties(single_on_model.c PROPERTIES COMPILE_OPTIONS "-O0;-I${single}")

  if(HWTALLY_MAC_ON_MODEL)
    hwtally_add_test(contract_single_native SOURCES rig_native.c single_on_model.c
                     LIBRARIES contract hwtally_apple_paths ${CMAKE_DL_LIBS} m)
  else()
    hwtally_add_test(contract_single_native SOURCES rig_native.c ${single}/hwtally.c
                     LIBRARIES contract ${CMAKE_DL_LIBS} m)
  endif()
  add_dependencies(contract_single_native hwtally_single)

  if(TARGET hwtally_on_xnu_model)
    hwtally_add_test(contract_single_xnu SOURCES rig_xnu.c single_on_model.c
                     LIBRARIES contract model_paths xnu_model ${CMAKE_DL_LIBS} m)
    add_dependencies(contract_single_xnu hwtally_single)
  endif()
endif()
