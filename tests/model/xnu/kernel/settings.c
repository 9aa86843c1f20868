#include "settings.h"

#include <stdlib.h>
#include <string.h>

#include "actors.h"
#include "kpc.h"
#include "ktrace.h"
#include "process.h"
#include "recount.h"
#include "rules.h"

const char *settings_value(const char *setting, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(setting, name, length) != 0)
        return NULL;
    return setting[length] == '=' ? setting + length + 1 : setting[length] ? NULL : "";
}

uint64_t settings_number(const char *text)
{
    char *end = NULL;
    uint64_t number = text ? strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10) : 0;
    if (end == text || *end)
        fatal("expected a number, not \"%s\"", text ? text : "");
    return number;
}

static uint32_t next_number(char **fields)
{
    return (uint32_t)settings_number(strsep(fields, ":"));
}

static int error_number(const char *text)
{
    static const struct {
        const char *name;
        int number;
    } errors[] = {
        {"EPERM", XNU_EPERM},
        {"ENOENT", XNU_ENOENT},
        {"ESRCH", XNU_ESRCH},
        {"EINTR", XNU_EINTR},
        {"EIO", XNU_EIO},
        {"EBADF", XNU_EBADF},
        {"ENOMEM", XNU_ENOMEM},
        {"EACCES", XNU_EACCES},
        {"EFAULT", XNU_EFAULT},
        {"EBUSY", XNU_EBUSY},
        {"EXDEV", XNU_EXDEV},
        {"EINVAL", XNU_EINVAL},
        {"EMFILE", XNU_EMFILE},
        {"ENOSPC", XNU_ENOSPC},
        {"ERANGE", XNU_ERANGE},
        {"ENOTSUP", XNU_ENOTSUP},
        {"ECANCELED", XNU_ECANCELED},
    };
    for (size_t i = 0; text && i < LENGTH(errors); i++)
        if (strcmp(errors[i].name, text) == 0)
            return errors[i].number;
    return (int)settings_number(text);
}

static uint16_t selector_named(const char *name)
{
    struct work work = events_resolve(name);
    if (!work.event.mask)
        fatal("this chip has no selector for %s", name);
    return work.event.selector;
}

static void bring_total_to(struct usage levels[MAX_LEVELS], uint64_t target)
{
    struct usage total = recount_total(levels);
    levels[0].instructions += target - total.instructions;
    levels[0].cycles += target - total.cycles;
}

/* Each of these may cut `value` up. */

static void set_fail(struct thread *caller, char *value)
{
    (void)caller;
    const char *pattern = strsep(&value, ":");
    int error = error_number(strsep(&value, ":"));
    uint32_t times = value ? 1 : XNU_ALWAYS;
    uint32_t nth = value ? next_number(&value) : 1;
    rules_add(pattern, nth, value ? next_number(&value) : times, error, "");
}

static void set_at(struct thread *caller, char *value)
{
    (void)caller;
    const char *pattern = strsep(&value, ":");
    uint32_t nth = next_number(&value);
    if (!value || !*value)
        fatal("at= needs a setting to apply");
    rules_add(pattern, nth, 1, 0, value);
}

static void set_near(struct thread *caller, char *value)
{
    uint64_t bits = settings_number(value);
    uint64_t target = (bits < 64 ? UINT64_C(1) << bits : 0) - 1000;
    bool live = machine->kpc.thread_counting;
    for (struct cpu *cpu = machine->cpus; cpu < machine->cpus + CPU_COUNT; cpu++) {
        /* Bill what is outstanding first, so that the jump is charged to nobody. */
        if (live)
            kpc_update_thread(cpu, cpu->running == NONE ? NULL : &machine->threads[cpu->running]);
        for (unsigned i = 0; i < XNU_MAX_COUNTERS; i++) {
            cpu->counter[i] = cpu->at_reload[i] = target;
            cpu->snapshot[0][i] = cpu->snapshot[1][i] = live ? target : 0;
        }
    }
    for (unsigned i = 0; caller->has_buffer && i < MAX_VALUES; i++)
        caller->buffer[i] = live ? target : 0;
    bring_total_to(caller->usage, target);
    bring_total_to(process_of(caller)->usage, target);
}

static void set_refuse(struct thread *caller, char *value)
{
    (void)caller;
    struct faults *faults = &machine->faults;
    if (faults->refused_count == LENGTH(faults->refused))
        fatal("too many events are refused");
    faults->refused[faults->refused_count++] = selector_named(value);
}

static void set_miscount(struct thread *caller, char *value)
{
    (void)caller;
    machine->faults.miscount_percent = next_number(&value);
    machine->faults.miscount_selector = value ? selector_named(value) : NONE;
}

static void set_symbol(struct thread *caller, char *value)
{
    (void)caller;
    struct symbol *symbol = machine->symbols;
    while (symbol->size)
        if (++symbol == machine->symbols + LENGTH(machine->symbols))
            fatal("there are too many symbols");
    symbol->address = settings_number(strsep(&value, ":"));
    symbol->size = next_number(&value);
    copy_text(symbol->name, sizeof symbol->name, value ? value : "");
}

static void set_other_config(struct thread *caller, char *value)
{
    (void)caller;
    uint64_t words[XNU_MAX_COUNTERS] = {0};
    for (size_t i = 0; value && i < LENGTH(words); i++) {
        const char *word = strsep(&value, ":");
        if (*word >= '0' && *word <= '9')
            words[i] = settings_number(word);
        else
            words[i] = selector_named(word) | (is_intel() ? 0x430000U : 0);
    }
    actors_other_configures(words);
}

static bool apply_with_fields(struct thread *caller, const char *setting)
{
    static const struct {
        const char *name;
        void (*apply)(struct thread *caller, char *value);
    } handlers[] = {
        {"fail", set_fail},         {"at", set_at},         {"near", set_near},
        {"miscount", set_miscount}, {"refuse", set_refuse}, {"other-config", set_other_config},
        {"symbol", set_symbol},
    };
    for (size_t i = 0; i < LENGTH(handlers); i++) {
        const char *value = settings_value(setting, handlers[i].name);
        if (!value)
            continue;
        char copy[512];
        copy_text(copy, sizeof copy, value);
        handlers[i].apply(caller, copy);
        return true;
    }
    return false;
}

static bool apply_variable(const char *setting)
{
    struct faults *faults = &machine->faults;
    const struct {
        const char *name;
        bool *on;
        uint32_t *number;
    } variables[] = {
        {"migrate", .on = &faults->migrate},
        {"noise", .on = &faults->noise},
        {"config-reads-zero", .on = &faults->config_reads_zero},
        {"zero-counts", .on = &faults->zero_counts},
        {"slow-exit", .on = &faults->slow_exit},
        {"reuse-pids", .on = &faults->reuse_pids},
        {"trace-overflow", .on = &faults->trace_overflow},
        {"trace-stop", .on = &faults->trace_stop},
        {"keep-stack-depth", .on = &faults->keep_stack_depth},
        {"pet-is-late", .on = &faults->pet_is_late},
        {"no-allow-list", .on = &faults->no_allow_list},
        {"host-work", .on = &faults->host_work},
        {"launch-scan", .number = &faults->launch_scan_ms},
        {"late-exec-exit", .number = &faults->late_exec_exit},
        {"launch-cost", .number = &faults->launch_cost},
        {"trace-capacity", .number = &faults->trace_capacity},
        {"trace-read-limit", .number = &faults->trace_read_limit},
        {"drop-exit-sample", .number = &faults->drop_exit_sample},
        {"zero-exit-sample", .number = &faults->zero_exit_sample},
    };
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *value = settings_value(setting, variables[i].name);
        if (!value)
            continue;
        if (variables[i].on)
            *variables[i].on = !*value || settings_number(value);
        if (variables[i].number)
            *variables[i].number = (uint32_t)settings_number(value);
        return true;
    }
    return false;
}

static bool apply_actor(const char *setting)
{
    const char *counting = settings_value(setting, "other-counting");
    const char *thread_counting = settings_value(setting, "other-thread-counting");
    const char *work = settings_value(setting, "other-work");
    if (counting)
        kpc_set_counting((uint32_t)settings_number(counting));
    else if (thread_counting)
        kpc_set_thread_counting(actors_other(), (uint32_t)settings_number(thread_counting));
    else if (work)
        actors_work_everywhere(actors_other(), *work ? settings_number(work) : 1000000);
    else if (strcmp(setting, "other-force") == 0)
        kpc_force(actors_other(), true);
    else if (strcmp(setting, "other-ktrace") == 0)
        actors_other_traces();
    else if (strcmp(setting, "background-ktrace") == 0)
        ktrace_start_background(process_of(actors_start_stranger(0)));
    else if (strcmp(setting, "other-exit") == 0)
        actors_other_exits();
    else if (strcmp(setting, "leftovers") == 0)
        actors_leave_leftovers();
    else
        return false;
    return true;
}

void settings_apply(struct thread *caller, const char *setting)
{
    struct faults *faults = &machine->faults;
    const char *call_cost = settings_value(setting, "call-cost");
    const char *extra_values = settings_value(setting, "extra-values");
    const char *signal = settings_value(setting, "signal");
    if (call_cost)
        faults->call_cost = settings_number(call_cost);
    else if (extra_values)
        faults->extra_values = (int)settings_number(extra_values);
    else if (signal)
        faults->signal = (int)settings_number(signal);
    else if (strcmp(setting, "clear") == 0)
        memset(faults->rules, 0, sizeof faults->rules);
    else if (!apply_variable(setting) && !apply_actor(setting) &&
             !apply_with_fields(caller, setting))
        fatal("there is no setting \"%s\"", setting);
    if (faults->trace_capacity > MAX_TRACE_RECORDS)
        fatal("the trace holds %d records at most", MAX_TRACE_RECORDS);
    if (faults->extra_values > MAX_VALUES)
        fatal("extra-values is %d at most", MAX_VALUES);
}
