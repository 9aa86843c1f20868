#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process: runs each case on a freshly set machine, then powers off.
/bin/busybox --install -s /bin
export PATH=/bin

mkdir -p /proc /sys /dev /etc /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
printf '%s\n' root:x:0:0::/:/bin/sh nobody:x:65534:65534::/:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: nogroup:x:65534: >/etc/group

# After some slow sampling interrupts the kernel would lower its highest rate, for every later case.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

for file in /cases/*.sh; do
    name=$(basename "$file" .sh)
    # The most common level, and direct reads allowed. A case may change both.
    echo 2 >/proc/sys/kernel/perf_event_paranoid
    [ ! -e /proc/sys/kernel/perf_user_access ] || echo 1 >/proc/sys/kernel/perf_user_access
    mount -t tmpfs tmpfs /tmp

    printf '\n--- %s\n' "$name"
    (cd /tmp && sh -euc ". /case.sh; . $file") </dev/null
    case $? in
    0) result=PASS ;;
    77) result=SKIP ;;
    *) result=FAIL ;;
    esac
    # On a line of its own, even if the case left one unfinished.
    printf '\n%s %s\n' $result "$name"
    umount -l /tmp
done

# Setting the terminal's modes waits for its output to drain.
stty sane
echo 0 >/proc/sys/kernel/printk
poweroff -f
