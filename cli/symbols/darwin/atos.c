#include "symbols/darwin/atos.h"

#include "base/number.h"
#include "base/text.h"
#include "os/apple_paths.h"
#include "process/tool.h"
#include "support/invoker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BATCH = 4096, MOST_INLINED = 64, MOST_SLICES = 16, ENTRY_SIZE = 20, WIDE_ENTRY_SIZE = 32 };

/* Any will do: atos is told that the file was loaded here. */
#define LOAD_ADDRESS UINT64_C(0x100000000)

/*
 *     NAME (in MODULE) (FILE:LINE)
 *     NAME (in MODULE) + OFFSET
 *     0xADDRESS, with or without the rest, or an empty line: these name nothing
 *
 * atos does not tell where a function is defined, so the line's file stands for that.
 */
static bool parse_line(char *line, frame_info *frame)
{
    char *in = strstr(line, " (in ");
    if (!in || in == line || strncmp(line, "0x", 2) == 0)
        return false;
    *in = '\0';
    frame->function = line;
    char *place = strstr(in + 1, ") ("), *colon = place ? strrchr(place, ':') : NULL;
    uint64_t number = 0;
    const char *end = colon ? hwt_parse_u64(colon + 1, 10, &number) : NULL;
    if (end && *end == ')' && number > 0 && number <= UINT32_MAX) {
        *colon = '\0';
        frame->function_file = frame->file = place + strlen(") (");
        frame->line = (uint32_t)number;
    }
    return true;
}

/* One architecture's part of a file. */
typedef struct slice {
    uint64_t start, end;
    const char *architecture; /* NULL if the file has only one */
} slice;

static uint64_t big_endian(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* False if the file is not the one that ran, whose names would be wrong. */
static bool read_header(const module *m, unsigned char *header, size_t size)
{
    int fd = invoker_open(m->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    bool is_same = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                   (!m->identity || status.st_ino == m->identity) && read(fd, header, size) >= 0;
    close(fd);
    return is_same;
}

/* A universal file starts with a count, and then each part's CPU, subtype, offset, size and
 * alignment. In the wide form, the offset and size have 64 bits. */
static slice find_slice(const unsigned char *header, uint64_t offset)
{
    enum { ARM64 = 0x0100000c, ARM64E = 2, X86_64H = 8 };
    bool is_wide = big_endian(header, 4) == 0xcafebabf;
    size_t count = is_wide || big_endian(header, 4) == 0xcafebabe ? big_endian(header + 4, 4) : 0;
    size_t width = is_wide ? 8 : 4;
    for (size_t i = 0; i < count && i < MOST_SLICES; i++) {
        const unsigned char *entry = header + 8 + i * (is_wide ? WIDE_ENTRY_SIZE : ENTRY_SIZE);
        uint64_t start = big_endian(entry + 8, width), size = big_endian(entry + 8 + width, width);
        unsigned subtype = entry[7];
        if (offset >= start && offset - start < size)
            return (slice){start, start + size,
                           big_endian(entry, 4) == ARM64 ? (subtype == ARM64E ? "arm64e" : "arm64")
                           : subtype == X86_64H          ? "x86_64h"
                                                         : "x86_64"};
    }
    return (slice){0, UINT64_MAX, NULL};
}

typedef struct batch {
    const module *module;
    code_place *places;
    size_t count, answered;
    bool is_garbled;
    frame_list *answers;
    profile_builder *builder;
} batch;

/* An address has a line for each frame, the innermost first, and then an empty one. Its first
 * line is empty too if atos knows nothing. */
static void read_answers(batch *q, FILE *output)
{
    frame_info pending[MOST_INLINED];
    size_t depth = 0, lines = 0, room = 0;
    char *line = NULL;
    hwt_arena texts = {0};
    for (bool has_more = true; has_more;) {
        has_more = getline(&line, &room, output) > 0;
        if (has_more && (*line != '\n' || lines == 0)) {
            char *copy = hwt_arena_copy_part(&texts, line, strcspn(line, "\n"));
            frame_info frame = {.module = q->module->path, .is_inlined = true};
            if (copy && parse_line(copy, &frame)) {
                /* The real function comes last, and must not be the one left out. */
                depth -= depth == MOST_INLINED;
                pending[depth++] = frame;
            } else if (*line != '\n' && strncmp(line, "0x", 2) != 0) {
                q->is_garbled = true;
            }
            lines++;
            continue;
        }
        uint32_t *frames = depth && q->answered < q->count
                               ? hwt_arena_array(q->builder->arena, depth, sizeof *frames)
                               : NULL;
        for (size_t i = 0; frames && i < depth; i++) {
            pending[i].offset = q->places[q->answered].offset;
            pending[i].is_inlined = i + 1 < depth;
            frames[i] = builder_frame(q->builder, pending[i]);
            q->answers[q->answered] = (frame_list){frames, (uint32_t)depth};
        }
        q->answered += lines > 0;
        depth = lines = 0;
    }
    q->builder->arena->failed |= texts.failed;
    hwt_arena_free(&texts);
    free(line);
}

static char **make_arguments(const batch *q, const slice *part, hwt_arena *arena)
{
    char path[HWT_APPLE_PATH_SIZE], address[24];
    hwt_os_apple_path(HWT_PLACE_ATOS, path);
    hwt_format(address, sizeof address, "0x%" PRIx64, LOAD_ADDRESS);
    const char *const options[] = {path,    "-i",    "-fullPath",       "-o", q->module->path, "-l",
                                   address, "-arch", part->architecture};
    size_t used = 0, option_count = HWT_LENGTH(options) - (part->architecture ? 0 : 2);
    char **arguments = hwt_arena_array(arena, option_count + q->count + 1, sizeof *arguments);
    for (; arguments && used < option_count; used++)
        arguments[used] = hwt_arena_copy(arena, options[used]);
    for (size_t i = 0; arguments && i < q->count; i++) {
        hwt_format(address, sizeof address, "0x%" PRIx64,
                   LOAD_ADDRESS + q->places[i].offset - part->start);
        arguments[used++] = hwt_arena_copy(arena, address);
    }
    return arena->failed ? NULL : arguments;
}

/* Unless there is one answer for each address, none can be trusted. */
static bool ask(batch *q, const slice *part)
{
    hwt_arena scratch = {0};
    q->answers = hwt_arena_array(&scratch, q->count, sizeof *q->answers);
    char **arguments = make_arguments(q, part, &scratch);
    tool atos = arguments ? tool_start(arguments) : (tool){0};
    if (atos.stream)
        read_answers(q, atos.stream);
    bool is_answered = tool_finish(&atos) && !q->is_garbled && q->answered == q->count;
    for (size_t i = 0; is_answered && i < q->count; i++)
        q->places[i].named = q->answers[i];
    q->builder->arena->failed |= scratch.failed;
    hwt_arena_free(&scratch);
    return is_answered;
}

bool atos_name(const module *m, code_place *places, size_t count, profile_builder *b)
{
    unsigned char header[8 + MOST_SLICES * WIDE_ENTRY_SIZE] = {0};
    bool is_answered = read_header(m, header, sizeof header);
    for (size_t first = 0; first < count && is_answered;) {
        batch q = {.module = m, .places = places + first, .builder = b};
        slice part = find_slice(header, places[first].offset);
        while (first + q.count < count && q.count < BATCH && q.places[q.count].offset < part.end)
            q.count++;
        is_answered = q.count > 0 && ask(&q, &part);
        first += q.count;
    }
    return is_answered;
}
