/* Event lists in files: one event a line or with commas between, and # before a comment. */
#ifndef CLI_MEASURE_EVENT_FILE_H
#define CLI_MEASURE_EVENT_FILE_H

#include "events/event.h"

/* Appends the file's events; the list may then hold at most limit. */
int event_file_read(hwt_event_list *events, const char *path, size_t limit, hwtally_error *err);

#endif
