#include "support/source.h"

#include "base/file.h"
#include "support/invoker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 16 << 20, LONGEST_LINE = 1000 };

/* The path comes from a file that may be anyone's, so a pipe or a device is never opened. */
const char *read_source_line(const char *path, uint32_t line, hwt_arena *arena)
{
    hwt_bytes source = {0};
    struct stat status;
    invoker_become();
    bool is_read = path && line && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                   status.st_size > 0 && hwt_read_file(path, MAX_SOURCE_SIZE, &source) == 0 &&
                   hwt_decode_text(&source) == 0;
    invoker_leave();
    const char *at = is_read ? source.data : NULL;
    for (; at && line > 1; line--)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    at = at ? at + strspn(at, " \t") : "";
    size_t length = strcspn(at, "\r\n");
    char *text = length
                     ? hwt_arena_copy_part(arena, at, length < LONGEST_LINE ? length : LONGEST_LINE)
                     : NULL;
    for (char *tab = text; tab && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    free(source.data);
    return text;
}
