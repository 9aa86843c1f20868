# The library is built in parts, so that tests can put it together over a model of either kernel.
function(hwtally_add_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections)
  if(NOT APPLE)
    # Binding a function lazily takes up to 3 KiB of the caller's stack.
    target_compile_options(${name} PRIVATE -fno-plt)
  endif()
endfunction()

# hwtally_assemble(NAME STATIC|SHARED PART...)
function(hwtally_assemble name type)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${name} ${type} $<TARGET_OBJECTS:hwtally_core> ${objects})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
endfunction()

include(sources.cmake)
if(HWTALLY_MAC_ON_MODEL)
  set(hwtally_apple_paths_sources ${PROJECT_SOURCE_DIR}/tests/support/model_paths.c)
endif()
if(hwtally_for_macos)
  set(parts hwtally_darwin hwtally_apple_paths)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(parts hwtally_linux hwtally_linux_kernel hwtally_apple_paths)
else()
  message(FATAL_ERROR "hwtally works on macOS and Linux, not on ${CMAKE_SYSTEM_NAME}")
endif()
foreach(part IN ITEMS hwtally_core ${parts})
  hwtally_add_part(${part} ${${part}_sources})
endforeach()
if(HWTALLY_BUILD_TESTS AND NOT hwtally_for_macos)
  hwtally_add_part(hwtally_darwin ${hwtally_darwin_sources})
endif()

hwtally_assemble(hwtally STATIC ${parts})
hwtally_assemble(hwtally_shared SHARED ${parts})
add_library(hwtally::hwtally ALIAS hwtally)
add_library(hwtally::shared ALIAS hwtally_shared)
set_target_properties(hwtally hwtally_shared PROPERTIES OUTPUT_NAME hwtally
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(hwtally_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT APPLE)
  # Binding at load keeps the dynamic linker out of the first read.
  target_link_options(hwtally_shared PRIVATE LINKER:-z,now LINKER:-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(hwtally_shared PROPERTIES
                        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

# The library as two files to copy.
if(hwtally_is_top_level)
  file(GLOB_RECURSE inputs *.c *.h ${PROJECT_SOURCE_DIR}/include/*.h)
  set(single ${PROJECT_BINARY_DIR}/single)
  set(generator ${PROJECT_SOURCE_DIR}/cmake/amalgamate.cmake)
  add_custom_command(OUTPUT ${single}/hwtally.c ${single}/hwtally.h
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${single} -P ${generator}
                     DEPENDS ${generator} sources.cmake ${inputs} VERBATIM)
  add_custom_target(hwtally_single ALL DEPENDS ${single}/hwtally.c ${single}/hwtally.h)
endif()
