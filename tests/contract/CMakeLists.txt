# One suite for the promises of hwtally/counters.h, linked with each kind of rig.
add_library(contract OBJECT contract.c guards.c lifecycle.c requests.c snapshots.c)
target_link_libraries(contract PUBLIC test_support)

hwtally_add_test(contract_native SOURCES rig_native.c LIBRARIES contract hwtally)
if(TARGET hwtally_on_perf_model)
  hwtally_add_test(contract_perf SOURCES rig_perf.c LIBRARIES contract hwtally_on_perf_model)
  hwtally_add_test(contract_xnu SOURCES rig_xnu.c LIBRARIES contract hwtally_on_xnu_model)
endif()
