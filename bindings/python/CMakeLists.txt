# setup.py builds the package. This builds its extension over the model of macOS, for tests/python,
# and puts it before the warnings and the linter. `make test` builds none of it.
pkg_check_modules(PYTHON_HEADERS QUIET python3)
if(PYTHON_HEADERS_FOUND)
  file(GLOB sources native/*.c)
  add_library(python_on_mac MODULE EXCLUDE_FROM_ALL ${sources})
  target_include_directories(python_on_mac SYSTEM PRIVATE ${PYTHON_HEADERS_INCLUDE_DIRS})
  target_link_libraries(python_on_mac PRIVATE hwtally_on_xnu_model)
  set_target_properties(python_on_mac PROPERTIES PREFIX "" OUTPUT_NAME _native.abi3)
endif()
