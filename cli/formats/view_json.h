/* The complete view of results as JSON, for the page. formats/page/views.js describes it. */
#ifndef CLI_FORMATS_VIEW_JSON_H
#define CLI_FORMATS_VIEW_JSON_H

#include "views/profile.h"

/* Writes an array of sections. Returns false if memory ran out. */
bool write_view_as_json(FILE *out, const hwt_results *results, const profile_options *shown);

#endif
