/* Noting which build of a file a process has mapped. atos opens the file again, at the end. */
#include "base/text.h"
#include "symbols/build_id.h"
#include "symbols/symboliser.h"

#include <sys/stat.h>
#include <unistd.h>

void images_note_mapping(symboliser *symbols, space *s, const code_mapping *code)
{
    struct stat status;
    int fd = open_code_file(code->path);
    bool is_mapped =
        fd >= 0 && fstat(fd, &status) == 0 && (!code->inode || status.st_ino == code->inode);
    build_text id = is_mapped ? identify_build(fd) : (build_text){""};
    if (fd >= 0)
        close(fd);
    size_t index = symboliser_module(symbols, code->path, hwt_hash_text(0, id.text));
    if (index == HWT_ABSENT)
        return;
    if (*id.text && !symbols->modules[index].build_id)
        symbols->modules[index].build_id = hwt_arena_copy(&symbols->arena, id.text);
    space_map(&symbols->spaces, s,
              (mapping){code->start, code->start + code->size, code->offset, (uint32_t)index});
}

void images_close(symboliser *symbols)
{
    (void)symbols;
}
