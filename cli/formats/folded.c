/* One line for each stack, as flamegraph.pl and speedscope read them: a;b;c VALUE. */
#include "formats/exports.h"
#include "profile/functions.h"

#include <inttypes.h>
#include <string.h>

/* The format has no escapes, so a name's own semicolons become colons. */
static void put_name(FILE *out, const char *name)
{
    while (*name) {
        char shown[HWT_PRINTABLE_SIZE];
        name += hwt_printable_character(shown, name);
        fputs(*shown == ';' ? ":" : shown, out);
    }
}

static void write_profile(FILE *out, const hwt_profile *p, hwt_arena *scratch)
{
    const char **labels = hwt_arena_array(scratch, p->frame_count, sizeof *labels);
    for (size_t i = 0; labels && i < p->frame_count; i++)
        labels[i] = frame_label(scratch, &p->frames[i]);
    for (const hwt_stack *stack = p->stacks; labels && stack && stack < p->stacks + p->stack_count;
         stack++) {
        const char *thread = p->threads[stack->thread].name;
        put_name(out, *thread ? thread : "thread");
        for (size_t i = stack->depth; i-- > 0;) {
            putc(';', out);
            put_name(out, labels[stack->frames[i]]);
        }
        fprintf(out, " %" PRIu64 "\n", stack->value);
    }
}

void write_folded(const export_job *job)
{
    write_profile(job->out, only_profile(job->results)->profile, job->scratch);
}
