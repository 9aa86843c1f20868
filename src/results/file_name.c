#include "results/file_name.h"

#include "base/error.h"
#include "base/number.h"
#include "os/user.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Slurm comes last: under mpirun its number is that of the node's daemon. */
bool hwt_find_rank(uint64_t *rank)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                        "MV2_COMM_WORLD_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < HWT_LENGTH(names); i++) {
        const char *text = hwt_os_trusted_variable(names[i]);
        if (text && hwt_is_u64(text, 10, rank))
            return true;
    }
    return false;
}

static void expand(char letter, char *out, size_t size)
{
    uint64_t rank = 0;
    memset(out, 0, size);
    if (letter == 'p') {
        hwt_format(out, size, "%ld", (long)getpid());
    } else if (letter == 'r') {
        hwt_find_rank(&rank);
        hwt_format(out, size, "%" PRIu64, rank);
    } else if (letter == 'h') {
        gethostname(out, size - 1);
        for (char *slash = out; (slash = strchr(slash, '/'));)
            *slash = '_';
    } else {
        *out = '%';
    }
}

int hwt_expand_file_name(char name[HWT_PATH_SIZE], const char *pattern, hwtally_error *err)
{
    size_t length = 0;
    name[0] = '\0';
    for (const char *at = pattern; *at; at++) {
        char part[256] = {*at};
        if (*at == '%' && at[1] && strchr("phr%", at[1]))
            expand(*++at, part, sizeof part);
        if (!hwt_copy(name + length, HWT_PATH_SIZE - length, part))
            return hwt_fail(err, HWTALLY_ERR_LIMIT, "choose a shorter one",
                            "the path '%.60s...' is longer than %d bytes", pattern,
                            HWT_PATH_SIZE - 1);
        length += strlen(part);
    }
    return HWTALLY_OK;
}
