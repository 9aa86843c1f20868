/*
 * namer FILE: names the file offsets on standard input as record would, without running the file.
 * Each frame is a line of OFFSET, FUNCTION, FILE and LINE, with tabs between and the innermost
 * first. Warnings go to standard error.
 */
#include "symbols/symboliser.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_frames(const hwt_profile *p, frame_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        frame_info frame = describe_frame(p, list.frames[i]);
        printf("%" PRIu64 "\t%s\t%s\t%" PRIu32 "\n", frame.offset,
               frame.function ? frame.function : "", frame.file ? frame.file : "", frame.line);
    }
}

int main(int count, char **arguments)
{
    struct stat file;
    symboliser symbols = {0};
    space *process = count == 2 && stat(arguments[1], &file) == 0
                         ? spaces_add(&symbols.spaces, (uint64_t)getpid(), 0)
                         : NULL;
    if (!process)
        return EXIT_FAILURE;
    images_note_mapping(&symbols, process,
                        &(code_mapping){.size = (uint64_t)file.st_size,
                                        .device = file.st_dev,
                                        .inode = file.st_ino,
                                        .path = arguments[1]});
    uint32_t location;
    for (char line[32]; fgets(line, sizeof line, stdin);)
        symboliser_locate(&symbols, process, strtoull(line, NULL, 10), &location);
    hwt_arena arena = {0};
    hwt_strings warnings = {0};
    profile_builder b = builder_start(&arena, 1);
    const frame_list *names = symboliser_name(&symbols, name_module, &b, &warnings);
    for (size_t i = 0; names && i < symbols.location_count; i++)
        print_frames(&b.profile, names[i]);
    for (size_t i = 0; i < warnings.count; i++)
        fprintf(stderr, "%s\n", warnings.items[i]);
    builder_free(&b);
    symboliser_free(&symbols);
    hwt_arena_free(&arena);
    return names ? EXIT_SUCCESS : EXIT_FAILURE;
}
