/* The complete view of results, as the JSON that the page draws. page/views.js has its types. */
#ifndef CLI_FORMATS_VIEW_JSON_H
#define CLI_FORMATS_VIEW_JSON_H

#include "formats/exports.h"

void write_view_as_json(const export_job *job);

#endif
