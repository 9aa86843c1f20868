# Writes the whole library as two files, hwtally.c and hwtally.h:
#
#   cmake -DOUTPUT=FOLDER -P cmake/amalgamate.cmake
#
# Files are joined as they are, so a name that is private to one must be unique in all of src/.
cmake_minimum_required(VERSION 3.16)
if(NOT OUTPUT)
  message(FATAL_ERROR "Name a folder to write to: cmake -DOUTPUT=FOLDER -P cmake/amalgamate.cmake")
endif()
get_filename_component(top ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
include(${top}/cmake/version.cmake)
include(${top}/src/sources.cmake)

# Appends a file to `text`, after those of the project's headers that it needs and that are not yet
# in `included`. The system's headers go to `system_headers` instead.
function(append_file path)
  if(path IN_LIST included)
    return()
  endif()
  list(APPEND included ${path})
  file(READ ${top}/${path} content)
  # Headers that only one system has stay where they are, and their functions are not hidden.
  while(content MATCHES "(\n#(if|else|elif)[^\n]*\n)((#include <[^\n]+\n)+)")
    string(REPLACE "#include" "# include" kept "${CMAKE_MATCH_3}")
    string(REPLACE "${CMAKE_MATCH_0}"
           "${CMAKE_MATCH_1}#pragma GCC visibility push(default)\n${kept}#pragma GCC visibility pop\n"
           content "${content}")
  endwhile()

  string(REGEX MATCHALL "#include [<\"][^>\"\n]+[>\"]" includes "${content}")
  foreach(line IN LISTS includes)
    if(line MATCHES "<(hwtally/.+)>")
      append_file(include/${CMAKE_MATCH_1})
    elseif(line MATCHES "\"(.+)\"")
      append_file(src/${CMAKE_MATCH_1})
    else()
      list(APPEND system_headers "${line}")
    endif()
  endforeach()
  string(REGEX REPLACE "#include [<\"][^>\"\n]+[>\"][^\n]*\n+" "" content "${content}")
  string(APPEND text "\n/* ---- ${path} ---- */\n\n${content}")

  if(path MATCHES "\\.c$")
    string(REGEX MATCHALL "#define [A-Za-z_0-9]+" macros "${content}")
    list(REMOVE_DUPLICATES macros)
    foreach(macro IN LISTS macros)
      string(REPLACE "#define" "#undef" macro "${macro}")
      string(APPEND text "${macro}\n")
    endforeach()
  endif()

  set(text "${text}" PARENT_SCOPE)
  set(included ${included} PARENT_SCOPE)
  set(system_headers ${system_headers} PARENT_SCOPE)
endfunction()

# join(NAME FOLDER FILE...) sets NAME_includes, NAME_text and NAME_included.
function(join name folder)
  set(text "")
  set(system_headers "")
  foreach(file IN LISTS ARGN)
    append_file(${folder}/${file})
  endforeach()
  list(REMOVE_DUPLICATES system_headers)
  list(SORT system_headers)
  list(JOIN system_headers "\n" lines)
  set(${name}_includes "${lines}" PARENT_SCOPE)
  set(${name}_text "${text}" PARENT_SCOPE)
  set(${name}_included ${included} PARENT_SCOPE)
endfunction()

set(included "")
join(public include hwtally.h)
set(included ${public_included})
join(core src ${hwtally_core_sources} ${hwtally_apple_paths_sources})
set(included ${core_included})
join(darwin src ${hwtally_darwin_sources})
join(linux src ${hwtally_linux_sources} ${hwtally_linux_kernel_sources})

file(READ ${top}/LICENSE licence)
string(STRIP "${licence}" licence)
string(REPLACE "\n" "\n * " licence "${licence}")
string(REPLACE " * \n" " *\n" licence "${licence}")
set(banner "/*
 * hwtally ${hwtally_version}: the CPU's performance counters on macOS and Linux.
 * This file is generated from hwtally's source. Keep hwtally.c and hwtally.h together, and build:
 *
 *     cc -O2 app.c hwtally.c                        on macOS
 *     cc -O2 app.c hwtally.c -lm -ldl -pthread      on Linux
 *
 * ${licence}
 */")

file(WRITE ${OUTPUT}/hwtally.h "${banner}
${public_includes}
${public_text}")

file(WRITE ${OUTPUT}/hwtally.c "${banner}
#ifdef __cplusplus
#error \"hwtally.c is C: compile it with cc -c, and link the object into your C++ program\"
#endif
#if !defined(__APPLE__) && !defined(__linux__)
#error \"hwtally works on macOS and Linux\"
#endif
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE
#endif
#undef HWTALLY_NO_REGIONS

#include \"hwtally.h\"

#if HWTALLY_VERSION_NUMBER != ${hwtally_version_number}
#error \"hwtally.h is from another version than hwtally.c: copy both files again\"
#endif

${core_includes}

#ifdef __APPLE__ /* or Linux */
${darwin_includes}
#else
${linux_includes}
#endif

/* A local name in one file may be a private name in another. */
#pragma GCC diagnostic ignored \"-Wshadow\"
#pragma GCC visibility push(hidden)
${core_text}
#ifdef __APPLE__ /* or Linux */
${darwin_text}
#else
${linux_text}
#endif

#pragma GCC visibility pop
")
