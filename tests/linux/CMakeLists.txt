# The Linux back end, on the scripted kernel and on the real one.
add_library(linux_scripted OBJECT scripted.c)
target_link_libraries(linux_scripted PUBLIC test_support hwtally_on_perf_model)

foreach(topic catalog direct_read failures groups hybrid model names permissions scope vendor_names)
  hwtally_add_test(linux_${topic} SOURCES test_${topic}.c LIBRARIES linux_scripted)
endforeach()
target_link_libraries(linux_failures PRIVATE failing_alloc)
target_include_directories(linux_model PRIVATE ${PROJECT_SOURCE_DIR}/src)

hwtally_add_test(linux_real_kernel SOURCES test_real_kernel.c LIBRARIES hwtally)
