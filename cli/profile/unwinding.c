#include "profile/unwinding.h"

#include "base/text.h"
#include "profile/names.h"
#include "profile/table.h"

#include <string.h>

static bool starts_threads(const profile_function *f)
{
    static const char *const names[] = {"main",         "_start",       "__libc_start_main",
                                        "_dl_start",    "_dl_init",     "start",
                                        "start_thread", "thread_start", "start_wqthread"};
    for (size_t i = 0; f->name && i < HWT_LENGTH(names); i++)
        if (strcmp(f->name, names[i]) == 0)
            return true;
    return false;
}

/* Threads start in these libraries, whose own functions may have no names. */
static bool is_runtime(const char *module)
{
    static const char *const prefixes[] = {"libc.",      "libc-", "ld-",
                                           "libpthread", "dyld",  "libsystem_pthread"};
    for (size_t i = 0; i < HWT_LENGTH(prefixes); i++)
        if (hwt_skip_prefix_fold(base_name(module), prefixes[i]))
            return true;
    return false;
}

static bool is_whole(const hwt_profile *p, const profile_stack *stack)
{
    const profile_function *outermost = function_of(p, stack->frames[stack->depth - 1]);
    bool has_other_module = false;
    for (size_t i = stack->depth; i-- > 0;) {
        const profile_function *f = function_of(p, stack->frames[i]);
        if (starts_threads(f))
            return true;
        has_other_module |= f->module != outermost->module && *module_of(p, f) != '[';
    }
    const char *module = module_of(p, outermost);
    /* Go's runtime starts stacks in many functions. */
    if (outermost->name && strncmp(outermost->name, "runtime.", strlen("runtime.")) == 0)
        return true;
    /* Frame pointers would not help a thread that is starting or ending, or unmapped code. */
    return (has_other_module && is_runtime(module)) || is_placeholder(module);
}

static size_t count_calls(const hwt_profile *p, const profile_stack *stack)
{
    size_t count = 0;
    for (size_t i = 0; i < stack->depth; i++)
        count += !p->frames[stack->frames[i]].is_inlined;
    return count;
}

double share_cut_short(const hwt_profile *p, size_t event, size_t least_depth)
{
    uint64_t cut = 0;
    for (const profile_stack *stack = p->stacks; stack && stack < p->stacks + p->stack_count;
         stack++)
        if (!is_whole(p, stack) && count_calls(p, stack) >= least_depth)
            cut += stack->weights[event].value;
    return cut ? (double)cut / (double)sum_of(p, event).value : 0;
}
