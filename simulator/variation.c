#include "variation.h"

#include "mappings.h"

#include <pub_tool_vkiscnums.h>

/* A program that only times itself, or stamps a log, reads the clock less often. */
enum { POLLING_READS = 100 };

UInt variation;

static Bool is_clock(UInt number)
{
#ifdef __NR_time
    if (number == __NR_time)
        return True;
#endif
    return number == __NR_clock_gettime || number == __NR_gettimeofday;
}

static Bool opens_random_device(UInt number, const UWord *arguments)
{
    const HChar *path = number == __NR_openat ? (const HChar *)arguments[1] : "";
#ifdef __NR_open
    path = number == __NR_open ? (const HChar *)arguments[0] : path;
#endif
    return VG_STREQ(path, "/dev/urandom") || VG_STREQ(path, "/dev/random");
}

/* This is how glibc asks for malloc's key and for a temporary file's name, which steer no work. */
static Bool is_for_libc(const UWord *arguments)
{
    enum { GRND_NONBLOCK = 1 };
    return arguments[1] == 8 && arguments[2] == GRND_NONBLOCK;
}

void variation_note_call(UInt number, const UWord *arguments)
{
    static ULong clock_reads;
    if (is_clock(number))
        variation |= ++clock_reads > POLLING_READS ? HWT_POLLS_CLOCK : HWT_READS_CLOCK;
    else if (number == __NR_getrandom ? arguments[1] > 0 && !is_for_libc(arguments)
                                      : opens_random_device(number, arguments))
        variation |= HWT_USES_RANDOMNESS;
}

/* The dynamic loader times itself in every program. */
void variation_note_helper(const HChar *name, Addr address)
{
    if (VG_(strstr)(name, "RDRAND") || VG_(strstr)(name, "RDSEED"))
        variation |= HWT_USES_RANDOMNESS;
    else if ((VG_(strstr)(name, "RDTSC") || VG_(strstr)(name, "CNTVCT")) &&
             !VG_(strstr)(mapped_file(address), "/ld-"))
        variation |= HWT_READS_CLOCK;
}
