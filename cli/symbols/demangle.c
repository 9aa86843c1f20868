#include "symbols/demangle.h"

#include "os/system_library.h"
#include "symbols/naming_progress.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define SYMBOL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."

/* Binutils' c++filt splits a longer word. */
enum { LONGEST_FILTERED = 32000 };

static const char *demangle_cxx(const char *name, hwt_arena *arena)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    static bool has_tried;
    if (!has_tried)
        hwt_os_bind(load_cxx_runtime(), "__cxa_demangle", &cxa_demangle);
    has_tried = true;
    int status;
    char *plain = cxa_demangle ? cxa_demangle(name, NULL, NULL, &status) : NULL;
    const char *copy = hwt_arena_copy(arena, plain);
    free(plain);
    return copy;
}

/* The older mangling is C++'s, with a hash as the last part. */
static bool is_rust(const char *name)
{
    size_t length = strspn(name, SYMBOL_CHARACTERS);
    if (name[length] || length > LONGEST_FILTERED)
        return false;
    if (strncmp(name, "_R", 2) == 0)
        return name[2] >= 'A' && name[2] <= 'Z';
    const char *hash = strncmp(name, "_ZN", 3) == 0 ? name : NULL;
    while (hash && (hash = strstr(hash + 1, "17h")))
        if (strspn(hash + 3, "0123456789abcdef") == 16 && hash[3 + 16] == 'E')
            return true;
    return false;
}

/* c++filt answers each line as it comes. */
static const char *demangle_rust(demangler *d, const char *name)
{
    if (!d->filter.pid)
        d->filter = start_rust_filter();
    FILE *stream = d->filter.stream;
    char *line = NULL;
    size_t room = 0, length = strlen(name);
    bool is_answered =
        stream && send(fileno(stream), name, length, MSG_NOSIGNAL) == (ssize_t)length &&
        send(fileno(stream), "\n", 1, MSG_NOSIGNAL) == 1 && getline(&line, &room, stream) > 1;
    const char *plain =
        is_answered ? hwt_arena_copy_part(&d->arena, line, strcspn(line, "\n")) : NULL;
    free(line);
    d->has_left_rust |= !plain || strchr(plain, '$');
    return plain && strcmp(plain, name) != 0 ? plain : NULL;
}

const char *demangle(demangler *d, const char *name)
{
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return name;
    size_t known = d->mangled.count;
    size_t index = intern(&d->mangled, &d->arena, name, strlen(name));
    if (index == known && !d->arena.failed)
        d->plain = hwt_arena_grow(&d->arena, d->plain, known, sizeof *d->plain);
    if (d->arena.failed)
        return name;
    if (index == known && is_rust(name))
        d->plain[index] = demangle_rust(d, name);
    if (index == known && !d->plain[index] && name[1] == 'Z')
        d->plain[index] = demangle_cxx(name, &d->arena);
    return d->plain[index] ? d->plain[index] : name;
}

/* Ctrl-C ends c++filt too. */
void demangler_finish(demangler *d, hwt_arena *arena, hwt_strings *warnings)
{
    if (d->has_left_rust && !naming_is_asked_to_stop())
        hwt_strings_add_once(arena, warnings, rust_filter_warning);
    arena->failed |= d->arena.failed;
    tool_finish(&d->filter);
    interner_free(&d->mangled);
    hwt_arena_free(&d->arena);
}
