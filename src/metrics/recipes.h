/* The built-in metrics, as data. Of recipes with one name, the first that suits a chip wins. */
#ifndef HWT_METRICS_RECIPES_H
#define HWT_METRICS_RECIPES_H

#include <stdbool.h>
#include <stddef.h>

/* A need: the kernel's slots event covers a whole core, but hyper-threads are counted singly. */
#define HWT_ONE_HYPER_THREAD "#one-hyper-thread"

/* In formulas, a name that starts with an underscore is an intermediate step, and is not shown. */
typedef struct hwt_recipe {
    const char *name;
    const char *group; /* or NULL */
    /* An event that the chip must have although no formula uses it; HWT_ONE_HYPER_THREAD; or NULL.
     */
    const char *needs;
    /* NAME=FORMULA items. #width and #efficiency-width are the chip's. */
    const char *formulas;
    const char *caveat;
} hwt_recipe;

/* Returns NULL past the last recipe. Recipes with one name are adjacent. */
const hwt_recipe *hwt_recipe_at(size_t index);

/* Intel's top-down events since Ice Lake have no counters of their own to overflow. */
bool hwt_recipe_can_be_sampled(const hwt_recipe *recipe);

typedef struct hwt_metric_label {
    const char *name, *unit, *description;
} hwt_metric_label;

/* NULL unless the name is that of a built-in metric. */
const hwt_metric_label *hwt_metric_label_of(const char *name);

#define HWT_TOPDOWN_SHARES "useful, delivery, processing and discarded"

#endif
