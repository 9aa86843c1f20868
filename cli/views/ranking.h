/* Three or more commands of a comparison in order, and whether the first is surely the best. */
#ifndef CLI_VIEWS_RANKING_H
#define CLI_VIEWS_RANKING_H

#include "text/view.h"

/* Adds a section of the kind "ranking" for each baseline that has two or more candidates. */
void view_rankings(hwt_view *view, const hwt_results *results);

bool has_ranking(const hwt_results *results);

#endif
