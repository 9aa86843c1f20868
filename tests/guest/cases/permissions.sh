# shellcheck shell=dash
# Level 3 is Debian's addition, and its default.
for level_and_modes in -1:all 0:all 1:all 2:user 3:none; do
    echo "perf_event_paranoid ${level_and_modes%:*}"
    set_kernel perf_event_paranoid "${level_and_modes%:*}"
    as_nobody test_permissions "${level_and_modes#*:}"
done
