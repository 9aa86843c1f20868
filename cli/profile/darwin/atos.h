/* Naming places in a Mach-O file with atos, from Xcode's command line tools. */
#ifndef CLI_PROFILE_DARWIN_ATOS_H
#define CLI_PROFILE_DARWIN_ATOS_H

#include "profile/samples.h"

/* Reads one line of its output, and cuts it up for the frame's texts. False if it names nothing. */
bool atos_parse_line(char *line, hwt_frame *frame);

/* Names these locations, which are all in one file. Returns false if atos failed. */
bool atos_name(const sample_store *store, const size_t *locations, size_t count, naming *names,
               profile_builder *b);

#endif
