# Builds for the arm64 guest with Debian's cross compiler. See scripts/guest.sh.
#
#   GUEST_ROOT  a folder into which Debian's arm64 packages have been unpacked
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GUEST_ROOT)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

set(guest_libraries "${GUEST_ROOT}/usr/lib/aarch64-linux-gnu")
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-Wl,-rpath-link,${guest_libraries}\"")

# The host's libraries must never be found.
set(CMAKE_FIND_ROOT_PATH "${GUEST_ROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${GUEST_ROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${guest_libraries}/pkgconfig:${GUEST_ROOT}/usr/share/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")
