# Compiles and links for macOS on another system, with zig from PATH. See scripts/cross-build.sh.
#
#   MACOS_ARCH    aarch64 or x86_64
#   MACOS_PREFIX  a folder with include/ and lib/ of third-party libraries built for that target
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MACOS_ARCH MACOS_PREFIX)

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR ${MACOS_ARCH})
set(CMAKE_C_COMPILER zig cc -target ${MACOS_ARCH}-macos.12.0)
set(CMAKE_CXX_COMPILER zig c++ -target ${MACOS_ARCH}-macos.12.0)

# Debian gives some LLVM tools only a versioned name, but all have plain ones in LLVM's own folder.
find_program(CMAKE_AR llvm-ar REQUIRED)
get_filename_component(llvm_bin "${CMAKE_AR}" REALPATH)
get_filename_component(llvm_bin "${llvm_bin}" DIRECTORY)
find_program(CMAKE_RANLIB llvm-ranlib HINTS "${llvm_bin}" REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool HINTS "${llvm_bin}" REQUIRED)

# The host's libraries must never be found.
set(CMAKE_FIND_ROOT_PATH "${MACOS_PREFIX}")
set(CMAKE_SYSTEM_PREFIX_PATH /)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} "${MACOS_PREFIX}/lib/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")
