/* Advice for a profile of a JIT or an interpreter that wrote no names for its code. */
#ifndef CLI_SYMBOLS_MISSING_MAPS_H
#define CLI_SYMBOLS_MISSING_MAPS_H

#include "profile/profile.h"

/* Adds a warning for each runtime whose unnamed code is a notable part of the first event. */
void warn_of_missing_maps(const hwt_profile *p, hwt_arena *arena, hwt_strings *warnings);

/* Each system's symbols.c has this. */
extern const bool reads_jit_maps;

#endif
