#include "regions/state.h"

#include <stdarg.h>
#include <stdlib.h>

enum { MOST_WARNINGS = 32 };

void hwt_region_warn(hwt_region_process *process, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hwt_results *results = &process->regions.results;
    pthread_mutex_lock(&process->lock);
    hwt_strings_add_once(&results->arena, &results->warnings,
                         results->warnings.count < MOST_WARNINGS
                             ? text
                             : "there were more mistakes in the marks, which are not listed");
    pthread_mutex_unlock(&process->lock);
}

void hwt_free_thread(hwt_region_thread *thread)
{
    hwt_handle_close(thread->counters);
    hwt_map_free(&thread->by_parent_and_name);
    hwt_arena_free(&thread->arena);
    free(thread);
}

void hwt_free_process(hwt_region_process *process)
{
    for (hwt_region_thread *thread = process->threads, *next; thread; thread = next) {
        next = thread->next;
        hwt_free_thread(thread);
    }
    hwt_os_file_close(&process->own_file.claim);
    hwt_arena_free(&process->exit_report.arena);
    hwt_map_free(&process->regions.by_key);
    hwt_arena_free(&process->regions.results.arena);
    pthread_mutex_destroy(&process->opening);
    pthread_mutex_destroy(&process->lock);
    free(process);
}
