/* Formulas over events and metrics, compiled once and evaluated many times. */
#ifndef HWT_METRICS_FORMULA_H
#define HWT_METRICS_FORMULA_H

#include "base/arena.h"
#include "base/error.h"

enum { HWT_MAX_FORMULA = 1024 };

typedef enum hwt_operation {
    HWT_PUSH_NUMBER,
    HWT_PUSH_EVENT,
    HWT_PUSH_EFFICIENCY, /* the share of an event from efficiency cores */
    HWT_PUSH_METRIC,
    HWT_ADD,
    HWT_SUBTRACT,
    HWT_MULTIPLY,
    HWT_DIVIDE,
    HWT_MINIMUM,
    HWT_MAXIMUM
} hwt_operation;

typedef struct hwt_step {
    hwt_operation operation;
    double number;
    size_t index; /* of an event or a metric */
} hwt_step;

/* In postfix order. */
typedef struct hwt_formula {
    hwt_step *steps;
    size_t count;
} hwt_formula;

/* Sets *step to push the event or metric of that name, or fails. */
typedef int hwt_name_resolver(void *context, const char *name, hwt_step *step, hwtally_error *err);

/* Parses text into *formula, whose steps belong to arena. context is passed to resolve. */
int hwt_formula_compile(hwt_formula *formula, const char *text, hwt_arena *arena,
                        hwt_name_resolver *resolve, void *context, hwtally_error *err);

/* Whether a formula would read the whole text as one name, and not as a subtraction, say. */
bool hwt_formula_is_one_name(const char *text);

/* Returns the value of the event or metric that step pushes. */
typedef double hwt_step_reader(void *context, const hwt_step *step);

/* NaN if anything is divided by 0, or any operand is NaN; infinite if anything overflows. */
double hwt_formula_value(const hwt_formula *formula, hwt_step_reader *read, void *context);

#endif
