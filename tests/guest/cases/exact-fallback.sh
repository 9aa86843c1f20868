# shellcheck shell=dash
# With direct reads forbidden, as they are by default, the library uses read() and says so.
set_kernel perf_user_access 0
test_exact syscall
