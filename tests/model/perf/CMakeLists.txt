# The scripted perf_event kernel. It stands in for src/os/linux.c; see include/perf_model.h.
find_package(Threads REQUIRED)

# Shared, so that a test that makes the library's allocations fail leaves the kernel's alone.
add_library(perf_model SHARED
    calls.c
    control.c
    files.c
    machines.c
    open.c
    pages.c
    scheduler.c
    traps.c
    work.c
    x86.c
    x86_machines.c)
target_include_directories(perf_model PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(perf_model PUBLIC Threads::Threads)
