#include "symbols/darwin/atos.h"

#include "base/number.h"
#include "base/text.h"
#include "os/apple_paths.h"
#include "process/tool.h"
#include "profile/names.h"
#include "symbols/darwin/slices.h"
#include "symbols/naming_progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 4096, MOST_INLINED = 64, RUST_HASH_DIGITS = 16 };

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

/*
 * atos takes Rust's older mangling for C++'s. It prints the parts of the path with "::" between
 * them, the hash as the last, and leaves their escapes. This gives the symbol back, or else NULL.
 */
static const char *legacy_rust_symbol(const char *name, hwt_arena *arena)
{
    size_t length = strlen(name), path = length_without_hash(name);
    if (strncmp(name + path, "::h", 3) != 0 || !(strchr(name, '$') || strstr(name, "..")))
        return NULL;
    const char *end = name + path + strlen("::h") + RUST_HASH_DIGITS;
    size_t size = 2 * length + sizeof "_ZNE";
    char *symbol = hwt_arena_array(arena, size, 1);
    if (!symbol)
        return NULL;
    hwt_copy(symbol, size, "_ZN");
    for (const char *part = name; part < end; part += strspn(part, ":")) {
        int part_length = part > name + path ? (int)(end - part) : (int)strcspn(part, ":");
        hwt_append(symbol, size, "%d%.*s", part_length, part_length, part);
        part += part_length;
    }
    hwt_append(symbol, size, "E");
    return symbol;
}

/* What atos leaves mangled may keep the underscore that Mach-O puts before every symbol. */
static const char *plain_name(demangler *d, const char *name, hwt_arena *arena)
{
    const char *symbol = legacy_rust_symbol(name, arena);
    if (!symbol)
        symbol = name + (strncmp(name, "__Z", 3) == 0 || strncmp(name, "__R", 3) == 0);
    const char *plain = demangle(d, symbol);
    return plain == symbol ? name : plain;
}

typedef struct batch {
    const module *module;
    code_place *places;
    size_t count, answered;
    bool is_garbled;
    frame_list *answers;
    demangler *demangler;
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
            frame_info frame = {
                .module = q->module->path, .build_id = q->module->build_id, .is_inlined = true};
            if (copy && parse_line(copy, &frame)) {
                frame.function = plain_name(q->demangler, frame.function, &texts);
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

bool atos_name(const module *m, int fd, code_place *places, size_t count, demangler *d,
               profile_builder *b)
{
    bool is_answered = true;
    for (size_t first = 0, done = 0; first < count && is_answered && naming_advance(done);
         first += done) {
        batch q = {.module = m, .places = places + first, .demangler = d, .builder = b};
        slice part = find_slice(fd, places[first].offset);
        while (first + q.count < count && q.count < BATCH && q.places[q.count].offset < part.end)
            q.count++;
        is_answered = q.count > 0 && ask(&q, &part);
        done = q.count;
    }
    return is_answered;
}
