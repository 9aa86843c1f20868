/* What functions are called, and how those of one name are told apart. */
#ifndef CLI_PROFILE_NAMES_H
#define CLI_PROFILE_NAMES_H

#include "profile/profile.h"
#include "results/destination.h"

/* The last `parts` parts of a path, or all of it. NULL gives "". */
const char *path_tail(const char *path, size_t parts);

static inline const char *base_name(const char *path)
{
    return path_tail(path, 1);
}

/* Removes "." parts, doubled slashes, and each ".." with the part before it. */
void simplify_path(char *path);

/* Paths in the tree become relative to it, so that they agree with those of another copy. */
void make_paths_relative(hwt_profile *p, const char *tree);

/* The path from our folder to one that is absolute or relative to the tree, which may be NULL. */
const char *path_in_tree(char room[HWT_PATH_SIZE], const char *tree, const char *path);

/* The length of a name without the hashes that rustc and clang append. */
size_t length_without_hash(const char *name);

/* The length of a name without what marks a compiler's copy of a function, as ".constprop.0" does.
 */
size_t length_without_clone(const char *name);

/* Whether the module is one of profile.h's placeholders. */
bool is_placeholder(const char *module);

/* Whether the code is the system's, a compiler's or a package's, and so not the user's own. */
bool is_library_file(const char *file);
bool is_library_module(const char *path);

/* Sets each function's label. Those that share a name and a module's base name get as much of
 * their file's path, or else of their module's, as tells them apart. */
void label_functions(hwt_profile *p, hwt_arena *arena);

#endif
