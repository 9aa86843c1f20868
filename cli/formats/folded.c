/* One line for each stack, as flamegraph.pl and speedscope read them: a;b;c VALUE. */
#include "formats/exports.h"
#include "profile/edit.h"

#include <inttypes.h>
#include <string.h>

/* The space before a number that ends the name, or NULL. */
static const char *space_before_number(const char *name)
{
    const char *space = strrchr(name, ' ');
    return space && !space[1 + strspn(space + 1, "0123456789.")] ? space : NULL;
}

/* The format has no escapes. A name's own semicolons become colons, and "trace 1" becomes
 * "trace_1", or the number would be read as a count. */
static void put_name(FILE *out, const char *name)
{
    for (const char *space = space_before_number(name); *name;) {
        char shown[HWT_PRINTABLE_SIZE];
        bool is_joined = name == space;
        name += hwt_printable_character(shown, name);
        fputs(is_joined ? "_" : *shown == ';' ? ":" : shown, out);
    }
}

void write_folded(const export_job *job)
{
    FILE *out = job->out;
    hwt_measurements first_event = {only_profile(job->results).items, 1};
    const hwt_profile *p = profile_without_offsets(first_event, job->scratch);
    for (size_t s = 0; p && s < p->stack_count; s++) {
        const profile_stack *stack = &p->stacks[s];
        const char *thread = p->threads[stack->thread].name;
        put_name(out, *thread ? thread : "thread");
        for (size_t i = stack->depth; i-- > 0;) {
            putc(';', out);
            put_name(out, function_of(p, stack->frames[i])->label);
        }
        fprintf(out, " %" PRIu64 "\n", stack->weights->value);
    }
}
