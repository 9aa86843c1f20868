# What releases have promised. scripts/abi.sh and the command's test_released_files.py check more.
add_library(released_layout OBJECT layout.c)
target_include_directories(released_layout PRIVATE ${PROJECT_SOURCE_DIR}/include)

hwtally_add_test(released_version SOURCES test_version.c LIBRARIES hwtally_shared)

if(NOT HWTALLY_SANITIZE)
  add_test(NAME released_exports
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:hwtally_shared>
                   $<TARGET_FILE:hwtally>)
endif()
