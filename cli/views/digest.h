/* Many pairs in few rows: for each event, the surest and largest changes and a count of the rest.
 */
#ifndef CLI_VIEWS_DIGEST_H
#define CLI_VIEWS_DIGEST_H

#include "text/view.h"

/* Whether a diff, or a comparison of regions, has more pairs than could be read one by one. */
bool needs_digest(const hwt_results *results);

void view_digests(hwt_view *view, const hwt_results *results);

/* A section, for the caller to add, with a row for the candidate of each of these comparisons. */
hwt_section candidates_section(const hwt_results *results, const hwt_comparison *const *rows,
                               size_t count, const char *title);

#endif
