/* The model's controls, for tests that are not written in C. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "work.h"
#include "xnu_model.h"

static const char usage[] =
    "usage: xnu boot DIRECTORY SPEC    make a machine; xnu_model.h describes specs and settings\n"
    "With XNU_MODEL set to that directory:\n"
    "       xnu set SETTING...         inject faults, or act as another process\n"
    "       xnu state                  print, as JSON, what a tidy program leaves unchanged\n"
    "       xnu log                    print, as JSON, kernel calls and broken rules\n"
    "       xnu work STEP...           be a workload\n";

/* The lines hold nothing that JSON would need escaped. */
static void print_lines(const char *key, char *text)
{
    const char *separator = "";
    printf("  \"%s\": [", key);
    for (const char *line; (line = strsep(&text, "\n")) && *line; separator = ", ")
        printf("%s\"%s\"", separator, line);
    printf("],\n");
}

static void print_log(void)
{
    static char text[65536];
    printf("{\n");
    xnu_violations(text, sizeof text);
    print_lines("violations", text);
    xnu_call_log(0, text, sizeof text);
    print_lines("recent_calls", text);
    printf("  \"calls\": %" PRIu64 ",\n", xnu_calls());
    printf("  \"faults_fired\": %" PRIu64 "\n}\n", xnu_faults_fired());
}

static void print_state(void)
{
    char text[XNU_STATE_TEXT_SIZE];
    xnu_state_text(text, sizeof text);
    fputs(text, stdout);
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "boot") == 0 && argc == 4) {
        xnu_boot_in(argv[2], argv[3]);
    } else if (strcmp(command, "set") == 0) {
        for (int i = 2; i < argc; i++)
            xnu_set(argv[i]);
    } else if (strcmp(command, "state") == 0 && argc == 2) {
        print_state();
    } else if (strcmp(command, "log") == 0 && argc == 2) {
        print_log();
    } else if (strcmp(command, "work") == 0) {
        work_run(argv + 2);
    } else {
        fprintf(stderr, "%s\n%s", usage, work_usage);
        return 64;
    }
    return 0;
}
