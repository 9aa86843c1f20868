#include "profile/names.h"

#include "base/text.h"
#include "profile/intern.h"

#include <inttypes.h>
#include <string.h>

const char *path_tail(const char *path, size_t parts)
{
    if (!path || !*path)
        return "";
    const char *at = path + strlen(path) - 1;
    while (at > path && (at[-1] != '/' || --parts > 0))
        at--;
    return at;
}

void simplify_path(char *path)
{
    char *start = path + (*path == '/'), *out = start;
    size_t removable = 0;
    for (const char *part = start; *part;) {
        size_t length = strcspn(part, "/"), whole = length + (part[length] == '/');
        bool is_up = length == 2 && part[0] == '.' && part[1] == '.';
        if (is_up && removable > 0) {
            for (out--; out > start && out[-1] != '/';)
                out--;
            removable--;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            out = (char *)memmove(out, part, whole) + whole;
            removable += !is_up;
        }
        part += whole;
    }
    *out = '\0';
}

static void make_relative(const char **path, const char *tree)
{
    size_t length = strlen(tree);
    if (*path && strncmp(*path, tree, length) == 0 && (*path)[length] == '/')
        *path += length + 1;
}

void make_paths_relative(hwt_profile *p, const char *tree)
{
    for (size_t i = 0; i < p->module_count; i++)
        make_relative(&p->modules[i].path, tree);
    for (size_t i = 0; i < p->function_count; i++)
        make_relative(&p->functions[i].file, tree);
    for (size_t i = 0; i < p->frame_count; i++)
        make_relative(&p->frames[i].file, tree);
    for (size_t i = 0; i < p->process_count; i++)
        for (size_t word = 0; word < p->processes[i].command.count; word++)
            make_relative(&p->processes[i].command.items[word], tree);
}

const char *path_in_tree(char room[HWT_PATH_SIZE], const char *tree, const char *path)
{
    if (!tree || !path || *path == '/')
        return path;
    return hwt_format(room, HWT_PATH_SIZE, "%s/%s", tree, path) ? room : "";
}

/* Where the marker starts, if only it and at least `fewest` of the digits end the name. */
static size_t cut_suffix(const char *name, size_t length, const char *marker, const char *digits,
                         size_t fewest)
{
    size_t end = length, marker_length = strlen(marker);
    while (end > 0 && strchr(digits, name[end - 1]))
        end--;
    bool is_suffix = length - end >= fewest && end > marker_length &&
                     memcmp(name + end - marker_length, marker, marker_length) == 0;
    return is_suffix ? end - marker_length : length;
}

size_t length_without_hash(const char *name)
{
    /* Every symbol of a program comes here, and few have any suffix. */
    size_t length = strcspn(name, ".:");
    if (!name[length])
        return length;
    length = cut_suffix(name, strlen(name), ".llvm.", "0123456789ABCDEF", 1);
    length = cut_suffix(name, length, ".__uniq.", "0123456789", 1);
    return cut_suffix(name, length, "::h", "0123456789abcdef", 16);
}

size_t length_without_clone(const char *name)
{
    static const char *const marks[] = {".constprop.", ".isra.",        ".part.", ".cold.",
                                        ".lto_priv.",  ".specialized.", ".cold",  ".localalias"};
    const char *demangled = strstr(name, " [clone .");
    size_t length = demangled ? (size_t)(demangled - name) : strlen(name);
    for (size_t before = 0; before != length;) {
        before = length;
        for (size_t i = 0; i < HWT_LENGTH(marks); i++)
            length = cut_suffix(name, length, marks[i], "0123456789", 0);
    }
    return length;
}

bool is_placeholder(const char *module)
{
    static const char *all[] = {KERNEL_MODULE, UNKNOWN_MODULE, WAITING_MODULE, PREEMPTED_MODULE,
                                UNSAMPLED_MODULE};
    return hwt_strings_have(&(hwt_strings){all, HWT_LENGTH(all)}, module);
}

bool is_library_file(const char *file)
{
    static const char *const parts[] = {"/usr/include/",      "/usr/lib/",     "/include/c++/",
                                        "/lib/clang/",        "/lib/gcc/",     "/rustc/",
                                        "/usr/src/rustc-",    "/lib/rustlib/", "/.cargo/registry/",
                                        "/usr/local/go/src/", "/rust/deps/",   "/lib/python3"};
    for (size_t i = 0; file && i < HWT_LENGTH(parts); i++)
        if (strstr(file, parts[i]))
            return true;
    return false;
}

bool is_library_module(const char *path)
{
    return hwt_skip_prefix_fold(path, "/usr/lib") || hwt_skip_prefix_fold(path, "/lib/") ||
           hwt_skip_prefix_fold(path, "/lib64/");
}

/* How many parts of the file's path and of the module's a label shows. */
typedef struct label_form {
    size_t file_parts, module_parts;
} label_form;

static const char *make_label(const hwt_profile *p, const profile_function *f, label_form form,
                              hwt_arena *arena)
{
    const char *file = form.file_parts ? path_tail(f->file, form.file_parts) : "";
    const char *module = form.module_parts ? path_tail(module_of(p, f), form.module_parts) : "";
    if (f->name && !*file && !*module)
        return f->name;
    char place[320];
    hwt_format(place, sizeof place, "%.255s+0x%" PRIx64, base_name(module_of(p, f)), f->offset);
    const char *name = f->name ? f->name : place;
    size_t size = strlen(name) + strlen(file) + strlen(module) + sizeof " (, )";
    char *label = hwt_arena_array(arena, size, 1);
    if (!label)
        return "";
    hwt_copy(label, size, name);
    if (*file || *module)
        hwt_append(label, size, " (%s%s%s)", file, *file && *module ? ", " : "", module);
    return label;
}

/* Labels the functions that have no label yet, and that this form tells from all others. */
static size_t label_in_form(hwt_profile *p, label_form form, bool is_last, hwt_arena *arena)
{
    hwt_arena scratch = {0};
    interner keys = {0};
    size_t *key_of = hwt_arena_array(&scratch, p->function_count, sizeof *key_of), left = 0;
    size_t *uses = hwt_arena_array(&scratch, p->function_count, sizeof *uses);
    for (size_t i = 0; i < p->function_count && !scratch.failed; i++) {
        const profile_function *f = &p->functions[i];
        const char *module = path_tail(module_of(p, f), form.module_parts ? form.module_parts : 1);
        const char *file = form.file_parts ? path_tail(f->file, form.file_parts) : NULL;
        key_of[i] = intern_names(&keys, &scratch, module, f->name, file, f->offset);
        if (key_of[i] != HWT_ABSENT)
            uses[key_of[i]]++;
    }
    for (size_t i = 0; i < p->function_count && !scratch.failed; i++) {
        profile_function *f = &p->functions[i];
        if (!f->label && (is_last || uses[key_of[i]] == 1))
            f->label = make_label(p, f, form, arena);
        left += !f->label;
    }
    arena->failed |= scratch.failed;
    interner_free(&keys);
    hwt_arena_free(&scratch);
    return left;
}

void label_functions(hwt_profile *p, hwt_arena *arena)
{
    static const label_form forms[] = {{0, 0}, {1, 0},        {2, 0},        {3, 0},
                                       {0, 2}, {SIZE_MAX, 0}, {0, SIZE_MAX}, {SIZE_MAX, SIZE_MAX}};
    for (size_t i = 0; i < p->function_count; i++)
        p->functions[i].label = NULL;
    for (size_t i = 0; i < HWT_LENGTH(forms); i++)
        if (label_in_form(p, forms[i], i + 1 == HWT_LENGTH(forms), arena) == 0)
            break;
}
