# The Linux back end, on the scripted kernel and on the real one.
add_library(linux_scripted OBJECT scripted.c)
target_link_libraries(linux_scripted PUBLIC test_support hwtally_on_perf_model)

foreach(topic allocation catalog direct_read failures groups hybrid metrics model names passes
              permissions scope vendor_names)
  hwtally_add_test(linux_${topic} SOURCES test_${topic}.c LIBRARIES linux_scripted)
endforeach()
foreach(topic allocation failures)
  target_link_libraries(linux_${topic} PRIVATE failing_alloc)
endforeach()
foreach(topic allocation model passes)
  target_include_directories(linux_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endforeach()

hwtally_add_test(linux_real_kernel SOURCES test_real_kernel.c LIBRARIES hwtally)
