# Read by find_package(hwtally). Defines hwtally::hwtally, which is static, and hwtally::shared.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/hwtally-targets.cmake")
