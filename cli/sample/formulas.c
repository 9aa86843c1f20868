#include "sample/formulas.h"

#include "base/text.h"

#include <string.h>

int check_formulas(const hwtally_metrics *metrics, hwt_arena *arena, hwt_strings *warnings,
                   hwtally_error *err)
{
    for (size_t i = 0; metrics && i < metrics->count; i++) {
        const hwtally_metric *metric = &metrics->items[i].shown;
        if (metric->reason)
            return hwt_fail(err, HWTALLY_ERR_UNSUPPORTED, metric->remedy, "topdown: %s",
                            metric->reason);
        if (metric->caveat)
            hwt_add_warning_from(arena, warnings, "-M", metric->caveat);
    }
    return HWTALLY_OK;
}

static void append_formula(char *list, size_t size, const hwtally_metrics *metrics,
                           const hwt_metric *metric)
{
    hwt_append(list, size, "%s%s=", *list ? "," : "", metric->shown.name);
    const char *at = metric->shown.formula;
    for (const char *mark; metric->is_built_in && (mark = strchr(at, '#'));) {
        const char *after_width = hwt_skip_prefix_fold(mark, "#width");
        hwt_append(list, size, "%.*s%u", (int)(mark - at), at,
                   after_width ? metrics->width : metrics->efficiency_width);
        at = after_width ? after_width : mark + strlen("#efficiency-width");
    }
    hwt_append(list, size, "%s", at);
}

/* The user's come last, so that a step of theirs is not taken for a built-in one of its name. */
const char *list_formulas(const hwtally_metrics *metrics, hwt_arena *arena)
{
    size_t size = metrics ? metrics->count * (HWT_MAX_FORMULA + 128) : 0;
    char *list = size ? hwt_arena_array(arena, size, 1) : NULL;
    for (int is_built_in = 1; list && is_built_in >= 0; is_built_in--)
        for (size_t i = 0; i < metrics->count; i++)
            if (metrics->items[i].is_built_in == is_built_in)
                append_formula(list, size, metrics, &metrics->items[i]);
    return list;
}
