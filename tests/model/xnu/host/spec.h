/* A boot spec, taken apart. */
#ifndef XNU_SPEC_H
#define XNU_SPEC_H

#include "../kernel/settings.h"

struct spec {
    struct platform platform;
    const char *database; /* the values of db=, kperf= and kperfdata= */
    const char *kperf;
    const char *kperfdata;
    const char *settings[32]; /* what is left for xnu_set */
    size_t setting_count;
    char text[SETTINGS_SIZE]; /* the strings above point into it */
};

void spec_parse(struct spec *spec, const char *text);

#endif
