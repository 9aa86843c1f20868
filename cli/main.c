#include "commands/commands.h"
#include "measure/meter.h"
#include "process/launcher.h"
#include "process/signals.h"
#include "support/fatal_signal.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Our own files must not land on 0 to 2. A command that we run still finds those closed. */
static void fill_closed_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

static const command *find_command(const char *name, hwtally_error *err)
{
    hwt_suggestions suggestions = {.wanted = name};
    for (size_t i = 0; all_commands[i]; i++) {
        if (strcmp(all_commands[i]->name, name) == 0)
            return all_commands[i];
        hwt_suggest(&suggestions, all_commands[i]->name);
    }
    char remedy[sizeof err->remedy];
    if (!hwt_suggestions_text(&suggestions, remedy, sizeof remedy))
        hwt_copy(remedy, sizeof remedy,
                 "to count a program, put `stat` before it; `hwtally --help` lists the commands");
    fail_usage(err, remedy, "there is no command '%.100s'", name);
    return NULL;
}

static int run_command(const command *cmd, int argc, char **argv)
{
    settings given = {0};
    hwtally_error err;
    int code = cmd->runs_programs ? launcher_start(&err) : HWTALLY_OK;
    if (!code)
        code = parse_options(cmd, argc, argv, &given, &given.line, &err);
    if (!code && !given.line.wants_help)
        code = invoker_identify(given.keep_root, &err);
    if (!code && !given.line.wants_help)
        code = signals_take_over(cmd->runs_programs, &err);
    int status = 0;
    if (code)
        status = complain(&err);
    else if (given.line.wants_help)
        print_help(cmd, stdout);
    else
        status = cmd->run(&given);
    launchers_stop();
    hwt_arena_free(&given.line.arena);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr, all_commands);
        return EXIT_OWN_FAILURE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        printf("hwtally %s\n", hwtally_version());
        return 0;
    }
    bool asks_for_help = strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 ||
                         strcmp(argv[1], "-h") == 0;
    if (asks_for_help && argc == 2) {
        print_overview(stdout, all_commands);
        return 0;
    }
    hwtally_error err;
    const command *cmd = find_command(argv[asks_for_help ? 2 : 1], &err);
    if (!cmd)
        return complain(&err);
    if (!asks_for_help)
        return run_command(cmd, argc - 1, argv + 1);
    print_help(cmd, stdout);
    return 0;
}

int main(int argc, char **argv)
{
    /* Unbuffered, a table would take a system call for each letter. */
    static char stderr_buffer[1 << 14];
    setvbuf(stderr, stderr_buffer, _IOFBF, sizeof stderr_buffer);
    fill_closed_streams();
    on_fatal_signal(meter_restore_machine);
    int status = dispatch(argc, argv);

    hwtally_error err;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_OWN_FAILURE) {
        hwt_fail_errno(&err, HWTALLY_ERR_SYSTEM, errno, "check where it leads",
                       "cannot write to standard output");
        status = complain(&err);
    }
    return status;
}
