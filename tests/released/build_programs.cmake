# Links some of the tests' programs with the library of release 1.0, taken from the git history.
# Where that is missing it builds nothing, and test_released_library.py skips.
#
#   cmake -DTOP=CHECKOUT -DOUTPUT=FOLDER -DCOMPILER=CC [-DXNU_MODEL=LIBRARY] -P build_programs.cmake
cmake_minimum_required(VERSION 3.16)
set(release 81aa02a)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${OUTPUT} RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "${ARGN}: ${failure}")
  endif()
endfunction()

execute_process(COMMAND git -C ${TOP} cat-file -e ${release}^{commit} RESULT_VARIABLE is_missing
                OUTPUT_QUIET ERROR_QUIET)
# In a copy of the source, git may have found the history of a checkout around it.
if(is_missing OR NOT EXISTS ${TOP}/.git)
  return()
endif()
file(MAKE_DIRECTORY ${OUTPUT})
run(git -C ${TOP} archive -o ${OUTPUT}/release.tar ${release} LICENSE cmake include src
    tests/support/model_paths.c examples/page_faults.c)
run(${CMAKE_COMMAND} -E tar xf release.tar)
run(${CMAKE_COMMAND} -DOUTPUT=${OUTPUT} -P cmake/amalgamate.cmake)
run(${COMPILER} -w -fPIC -c hwtally.c)

set(programs ${TOP}/tests/cli/programs)
set(flags -w -O1 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -Iinclude)
set(libraries -pthread -ldl -lm)
foreach(program marker simulated_workload)
  run(${COMPILER} ${flags} -o ${program} ${programs}/${program}.c hwtally.o ${libraries})
endforeach()
run(${COMPILER} ${flags} -o bench_real ${TOP}/tests/bench/real.c hwtally.o ${libraries})

# These find libhwtally.so.1 only through LD_LIBRARY_PATH, so the tests give them today's.
if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
  run(${COMPILER} -shared -o libhwtally.so hwtally.o -Wl,-soname,libhwtally.so.1
      -Wl,--version-script=src/exports.map ${libraries})
  foreach(source ${programs}/marker.c examples/page_faults.c)
    get_filename_component(name ${source} NAME_WE)
    run(${COMPILER} ${flags} -o ${name}_shared ${source} -L. -lhwtally ${libraries})
  endforeach()
endif()

if(XNU_MODEL)
  include(${OUTPUT}/src/sources.cmake)
  set(joined "#include \"tests/support/model_paths.c\"\n")
  foreach(source IN LISTS hwtally_core_sources hwtally_darwin_sources)
    string(APPEND joined "#include \"src/${source}\"\n")
  endforeach()
  file(WRITE ${OUTPUT}/on_mac.c "${joined}")
  get_filename_component(model_folder ${XNU_MODEL} DIRECTORY)
  set(model ${TOP}/tests/model/xnu)
  run(${COMPILER} ${flags} -O0 -DON_XNU_MODEL -Isrc -I${model}/include -I${model}/sdk
      -o marker_on_mac ${programs}/marker.c on_mac.c -L${model_folder} -lxnu_model
      -Wl,-rpath,${model_folder} ${libraries})
endif()
