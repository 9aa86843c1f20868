#include "symbols/linux/rust_names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define SYMBOL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."

/* The older mangling is C++'s, with a hash as the last part. */
static bool is_rust(const char *name)
{
    if (name[strspn(name, SYMBOL_CHARACTERS)])
        return false;
    if (strncmp(name, "_R", 2) == 0)
        return name[2] >= 'A' && name[2] <= 'Z';
    const char *hash = strncmp(name, "_ZN", 3) == 0 ? name : NULL;
    while (hash && (hash = strstr(hash + 1, "17h")))
        if (strspn(hash + 3, "0123456789abcdef") == 16 && hash[3 + 16] == 'E')
            return true;
    return false;
}

/* c++filt answers each line as it comes. -i leaves out the hashes. */
static const char *ask(rust_names *names, const char *name)
{
    if (!names->filter.pid)
        names->filter = tool_start((char *[]){"c++filt", "-i", NULL});
    FILE *stream = names->filter.stream;
    char *line = NULL;
    size_t room = 0, length = strlen(name);
    names->has_failed =
        !stream || send(fileno(stream), name, length, MSG_NOSIGNAL) != (ssize_t)length ||
        send(fileno(stream), "\n", 1, MSG_NOSIGNAL) != 1 || getline(&line, &room, stream) <= 1;
    const char *plain =
        names->has_failed ? NULL : hwt_arena_copy_part(&names->arena, line, strcspn(line, "\n"));
    free(line);
    return plain && strcmp(plain, name) != 0 ? plain : NULL;
}

const char *rust_demangle(rust_names *names, const char *name)
{
    if (names->has_failed || !is_rust(name))
        return NULL;
    size_t known = names->mangled.count;
    size_t index = intern(&names->mangled, &names->arena, name, strlen(name));
    if (index == known)
        names->plain = hwt_arena_grow(&names->arena, names->plain, known, sizeof *names->plain);
    if ((names->has_failed = names->arena.failed))
        return NULL;
    if (index == known)
        names->plain[index] = ask(names, name);
    return names->plain[index];
}

void rust_names_free(rust_names *names)
{
    tool_finish(&names->filter);
    interner_free(&names->mangled);
    hwt_arena_free(&names->arena);
}
