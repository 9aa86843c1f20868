#include "rules.h"

#include <string.h>

#include "settings.h"

void rules_add(const char *pattern, uint32_t nth, uint32_t times, int error, const char *setting)
{
    if (!*pattern || nth == 0 || times == 0)
        fatal("a fault needs a call to match, and counts from 1");
    for (struct rule *rule = machine->faults.rules; rule < machine->faults.rules + MAX_RULES;
         rule++) {
        if (rule->pattern[0])
            continue;
        if (strlen(pattern) >= sizeof rule->pattern || strlen(setting) >= sizeof rule->setting)
            fatal("the fault for \"%s\" is too long", pattern);
        *rule = (struct rule){.error = error, .countdown = nth, .times = times};
        copy_text(rule->pattern, sizeof rule->pattern, pattern);
        copy_text(rule->setting, sizeof rule->setting, setting);
        return;
    }
    fatal("more than %d faults are waiting", MAX_RULES);
}

/* A pattern may stop short of the "/r" or "/w". */
static bool matches(const char *pattern, const char *call)
{
    if (*pattern == '*')
        return matches(pattern + 1, call) || (*call && matches(pattern, call + 1));
    if (*pattern == '\0')
        return *call == '\0' || *call == '/';
    return *pattern == *call && matches(pattern + 1, call + 1);
}

int rules_apply(struct thread *caller, const char *call)
{
    struct journal *journal = &machine->journal;
    copy_text(journal->call_names[journal->calls++ % CALL_LOG_LENGTH], CALL_NAME_SIZE, call);

    /* A setting may add or clear rules, so none is applied until all have seen this call. The list
     * is static, under the machine's lock: a real kernel takes nothing from its caller's stack. */
    static struct rule due[MAX_RULES];
    size_t due_count = 0;
    for (struct rule *rule = machine->faults.rules; rule < machine->faults.rules + MAX_RULES;
         rule++) {
        if (!rule->pattern[0] || !matches(rule->pattern, call))
            continue;
        if (rule->countdown > 1) {
            rule->countdown--;
            continue;
        }
        due[due_count++] = *rule;
        if (rule->times != XNU_ALWAYS && --rule->times == 0)
            rule->pattern[0] = '\0';
    }

    int error = 0;
    machine->faults.fired += due_count;
    for (size_t i = 0; i < due_count; i++) {
        if (due[i].setting[0])
            settings_apply(caller, due[i].setting);
        else if (!error)
            error = due[i].error;
    }
    return error;
}
