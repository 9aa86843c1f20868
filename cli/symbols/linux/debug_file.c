#include "symbols/linux/debug_file.h"

#include "base/text.h"
#include "profile/names.h"
#include "symbols/build_id.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_file(const char *prefix, const char *folder, const char *suffix, const char *name)
{
    char path[8192];
    struct stat status;
    return hwt_format(path, sizeof path, "%s%s%s/%s", prefix, folder, suffix, name) &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Whether libdw's search by name may find anything. When it fails it loads debuginfod's client and
 * thirty libraries with that, whether or not there is a server to ask. */
static bool has_candidate(const char *path, const char *link)
{
    char folder[4096], usual[300];
    hwt_copy_part(folder, sizeof folder, path, (size_t)(base_name(path) - path));
    hwt_format(usual, sizeof usual, "%s.debug", base_name(path));
    const char *name = link ? link : usual;
    bool is_found = has_file("", folder, "", name) || has_file("", folder, ".debug", name) ||
                    (!link && has_file("", folder, ".debug", base_name(path)));
    for (const char *tail = folder; !is_found && tail && *tail; tail = strchr(tail + 1, '/'))
        is_found = has_file("/usr/lib/debug", tail, "", name) ||
                   (!link && has_file("/usr/lib/debug", tail, "", base_name(path)));
    return is_found;
}

static bool has_id(const libdw *dw, Elf *elf, const void *wanted, ssize_t size)
{
    const void *id;
    return elf && dw->dwelf_elf_gnu_build_id(elf, &id) == size &&
           memcmp(id, wanted, (size_t)size) == 0;
}

/* libdw does not check the file that a finder gives it, nor debuginfod's client what it is sent. */
static int keep_if_right(const libdw *dw, int fd, const void *id, ssize_t size, char **found)
{
    Elf *elf = fd < 0 ? NULL : dw->elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_right = has_id(dw, elf, id, size);
    dw->elf_end(elf);
    if (is_right || fd < 0)
        return fd;
    close(fd);
    free(*found);
    *found = NULL;
    return -1;
}

/* `path` leads to the module's folder through a descriptor, and `name` is its path in there. */
static int open_in_container(const libdw *dw, const char *name, const char *path,
                             const unsigned char *id, ssize_t size, char **found)
{
    char wanted[4096];
    hwt_copy_part(wanted, sizeof wanted, path, (size_t)(base_name(path) - path));
    for (const char *at = name; (at = strchr(at + 1, '/'));)
        hwt_append(wanted, sizeof wanted, "../");
    hwt_append(wanted, sizeof wanted, "usr/lib/debug/.build-id/");
    for (ssize_t i = 0; i < size; i++)
        hwt_append(wanted, sizeof wanted, i == 0 ? "%02x/" : "%02x", id[i]);
    int fd = hwt_append(wanted, sizeof wanted, ".debug") ? open_code_file(wanted) : -1;
    *found = fd < 0 ? NULL : strdup(wanted);
    return keep_if_right(dw, fd, id, size, found);
}

/* libdw asks first for the module's debug file, and then for any that dwz has made common. */
static int find_debug_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word crc, char **found)
{
    const libdw *dw = libdw_load();
    int fd = dw->dwfl_build_id_find_debuginfo(module, context, name, base, path, link, crc, found);
    if (fd >= 0)
        return fd;
    GElf_Addr bias;
    GElf_Word own_crc;
    Elf *elf = dw->dwfl_module_getelf(module, &bias);
    bool is_common = link && !hwt_same_text(link, dw->dwelf_elf_gnu_debuglink(elf, &own_crc));
    Dwarf *dwarf = is_common ? dw->dwfl_module_getdwarf(module, &bias) : NULL;
    const void *id = NULL;
    ssize_t id_size = is_common ? (dwarf ? dw->dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &id) : 0)
                                : dw->dwelf_elf_gnu_build_id(elf, &id);
    /* With neither a build id nor a link's checksum, libdw would take any file of the usual name.
     */
    if (path && (id_size > 0 || crc) &&
        ((is_common && has_file("", "", "", link)) || has_candidate(path, link))) {
        /* It would also download, unannounced. */
        char *urls = getenv("DEBUGINFOD_URLS");
        urls = urls ? strdup(urls) : NULL;
        unsetenv("DEBUGINFOD_URLS");
        fd = dw->dwfl_standard_find_debuginfo(module, context, name, base, path, link, crc, found);
        if (urls)
            setenv("DEBUGINFOD_URLS", urls, 1);
        free(urls);
    }
    if (fd < 0 && id_size > 0 && path && strcmp(path, name) != 0)
        fd = open_in_container(dw, name, path, id, id_size, found);
    if (fd >= 0 || id_size <= 0 || !*context)
        return fd;
    fd = debuginfod_open(*context, id, (size_t)id_size, found);
    return keep_if_right(dw, fd, id, id_size, found);
}

const Dwfl_Callbacks debug_file_finders = {.find_debuginfo = find_debug_file};

void debug_file_may_download(const libdw *dw, Dwfl_Module *module, download *request)
{
    void **context;
    dw->dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
    *context = request;
}

/* If the finder gives none, libdw opens the path that it was told and does not check the file. */
bool lacks_common_file(const libdw *dw, Dwarf *dwarf)
{
    const char *path;
    const void *id;
    ssize_t size = dw->dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id);
    return size > 0 && !has_id(dw, dw->dwarf_getelf(dw->dwarf_getalt(dwarf)), id, size);
}
