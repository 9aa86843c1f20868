/* write_manual SCRIPTS OUTPUT DATE: two folders, and the date for the foot of each page. */
#include "commands/commands.h"
#include "options/manual/manual.h"
#include "results/output.h"

#include <err.h>

static FILE *open_in(const char *folder, const char *stem, const char *ending, const char *mode)
{
    char path[HWT_PATH_SIZE];
    if (!hwt_format(path, sizeof path, "%s/%s%s", folder, stem, ending))
        errx(1, "the path of %s is too long", folder);
    FILE *file = fopen(path, mode);
    if (!file)
        err(1, "cannot open %s", path);
    return file;
}

static void finish(FILE *file)
{
    if (ferror(file) || fclose(file) != 0)
        err(1, "cannot write the manual");
}

static void write_pages(const char *folder, const char *date)
{
    FILE *out = open_in(folder, "man1/hwtally", ".1", "w");
    write_overview_page(out, all_commands, date);
    finish(out);
    for (size_t i = 0; all_commands[i]; i++) {
        char stem[64];
        hwt_format(stem, sizeof stem, "man1/hwtally-%s", all_commands[i]->name);
        out = open_in(folder, stem, ".1", "w");
        write_command_page(out, all_commands[i], date);
        finish(out);
    }
}

static void write_completion(const char *scripts, const char *folder, const char *ending,
                             void (*write_tables)(FILE *out, command_list commands))
{
    FILE *script = open_in(scripts, "hwtally", ending, "r");
    FILE *out = open_in(folder, "hwtally", ending, "w");
    write_tables(out, all_commands);
    putc('\n', out);
    for (int c; (c = getc(script)) != EOF;)
        putc(c, out);
    finish(script);
    finish(out);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(1, "give the folder of the scripts, the folder to write in, and a date");
    write_pages(argv[2], argv[3]);
    write_completion(argv[1], argv[2], ".bash", write_bash_tables);
    write_completion(argv[1], argv[2], ".zsh", write_zsh_tables);
    write_completion(argv[1], argv[2], ".fish", write_fish_tables);
    return 0;
}
