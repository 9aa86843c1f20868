/* Which functions of two profiles are the same, though the builds differ. Neither is changed. */
#ifndef CLI_PROFILE_MATCH_H
#define CLI_PROFILE_MATCH_H

#include "profile/profile.h"

/* Indexes of modules. */
typedef struct renamed_program {
    size_t old, new;
} renamed_program;

#define NO_RENAMED_PROGRAM ((renamed_program){HWT_ABSENT, HWT_ABSENT})

/* If each profile has one program that the other lacks, those are taken for two builds of one. */
renamed_program find_renamed_program(const hwt_profile *old, const hwt_profile *new);

/*
 * For each function of `old`, the index of the same function in `new`, or HWT_ABSENT. No two get
 * one index. Folders and files count only as far as is needed to tell functions of one name apart.
 * NULL if memory ran out.
 */
size_t *match_functions(const hwt_profile *old, const hwt_profile *new, renamed_program renamed,
                        hwt_arena *arena);

#endif
