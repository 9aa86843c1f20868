#include "symbols/build_id.h"

#include "base/text.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void append_id(build_text *id, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hwt_append(id->text, sizeof id->text, "%02x", bytes[i]);
}

build_text identify_build(int fd)
{
    build_text id = {""};
    read_linker_id(fd, &id);
    uint64_t words[4096], hash = 0;
    ssize_t size;
    for (off_t at = 0; !*id.text && (size = pread(fd, words, sizeof words, at)) >= 0; at += size) {
        memset((char *)words + size, 0, sizeof words - (size_t)size);
        for (size_t i = 0; i * sizeof *words < (size_t)size; i++) {
            hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
            hash ^= hash >> 29;
        }
        if (size == 0)
            hwt_format(id.text, sizeof id.text, "content:%016" PRIx64, hash + (uint64_t)at);
    }
    return id;
}

int open_code_file(const char *path)
{
    struct stat status;
    invoker_become();
    bool is_there = stat(path, &status) == 0;
    if (is_there)
        errno = ESTALE;
    int fd =
        is_there && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    invoker_leave();
    return fd;
}
