#include "records.h"

#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_vki.h>

static ULong buffer[HWT_MAX_RECORD_SIZE / sizeof(ULong)];
static SizeT used;
static Int pipe_fd;
static UInt own_pid;

void records_open(Int fd)
{
    pipe_fd = fd;
}

/* A process that outlives the command must not get SIGPIPE. poll reports only errors here. */
void records_flush(void)
{
    struct vki_pollfd state = {.fd = pipe_fd};
    if (used > 0 && sr_Res(VG_(poll)(&state, 1, 0)) == 0)
        while (VG_(write)(pipe_fd, buffer, (Int)used) == -VKI_EINTR)
            continue;
    used = 0;
}

void *record_add(hwt_record_type type, SizeT body_size)
{
    SizeT size = sizeof(hwt_record_header) + VG_ROUNDUP(body_size, 8);
    if (used + size > sizeof buffer)
        records_flush();
    hwt_record_header *header = VG_(memset)((HChar *)buffer + used, 0, size);
    *header = (hwt_record_header){(UShort)type, (UShort)size, own_pid};
    used += size;
    return header + 1;
}

static const HChar *command_word(UInt index)
{
    return index ? *(HChar **)VG_(indexXA)(VG_(args_for_client), index - 1) : VG_(args_the_exename);
}

/* Words that do not fit the record are left out. */
void record_start(hwt_record_type type)
{
    own_pid = (UInt)VG_(getpid)();
    SizeT size = sizeof(hwt_start_record);
    UInt count = 0;
    for (; count <= VG_(sizeXA)(VG_(args_for_client)); count++) {
        SizeT word_size = VG_(strlen)(command_word(count)) + 1;
        if (sizeof(hwt_record_header) + size + word_size > HWT_MAX_RECORD_SIZE)
            break;
        size += word_size;
    }
    hwt_start_record *start = record_add(type, size);
    *start =
        (hwt_start_record){HWT_RECORD_VERSION, count, VG_STRINGIFY(SIMULATOR_VALGRIND_VERSION)};
    HChar *end = (HChar *)(start + 1);
    for (UInt i = 0; i < count; i++)
        end += VG_(strlen)(VG_(strcpy)(end, command_word(i))) + 1;
    records_flush();
}
