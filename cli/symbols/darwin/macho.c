/* What a Mach-O file's load commands tell: its UUID, and where its functions start. */
#include "symbols/build_id.h"
#include "symbols/darwin/slices.h"
#include "symbols/disassembly.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_COMMANDS = 4096 };
enum { LC_SEGMENT_64 = 0x19, LC_UUID = 0x1b, LC_FUNCTION_STARTS = 0x26 };

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    return pread(fd, bytes, size, (off_t)(offset & INT64_MAX)) == (ssize_t)size;
}

typedef struct commands {
    bool has_uuid;
    unsigned char uuid[16];
    uint64_t text_address; /* of the part's first byte */
    uint64_t code_end;     /* of the section __text, from the part's start */
    struct {
        uint32_t offset, size;
    } starts; /* LC_FUNCTION_STARTS */
} commands;

/* A segment_command_64, without its kind and size, and the start of its first section_64. */
static void read_segment(int fd, uint64_t at, commands *found)
{
    struct {
        char name[16];
        uint64_t address, size, offset, file_size;
        uint32_t protections[2], section_count, flags;
        char section_name[16], section_segment[16];
        uint64_t section_address, section_size;
    } segment;
    if (!read_at(fd, &segment, sizeof segment, at) || memcmp(segment.name, "__TEXT", 7) != 0)
        return;
    found->text_address = segment.address - segment.offset;
    found->code_end = segment.section_address + segment.section_size - found->text_address;
}

static commands read_commands(int fd, const slice *part)
{
    commands found = {0};
    struct {
        uint32_t magic, cpu, subtype, type, command_count, commands_size, flags, reserved;
    } header;
    struct {
        uint32_t kind, size;
    } command;
    if (!read_at(fd, &header, sizeof header, part->start) || header.magic != 0xfeedfacf)
        return found;
    uint64_t at = part->start + sizeof header;
    for (size_t i = 0;
         i < header.command_count && i < MOST_COMMANDS && read_at(fd, &command, sizeof command, at);
         i++, at += command.size) {
        if (command.kind == LC_UUID)
            found.has_uuid = read_at(fd, found.uuid, sizeof found.uuid, at + sizeof command);
        else if (command.kind == LC_SEGMENT_64)
            read_segment(fd, at + sizeof command, &found);
        else if (command.kind == LC_FUNCTION_STARTS &&
                 !read_at(fd, &found.starts, sizeof found.starts, at + sizeof command))
            found.starts.size = 0;
    }
    return found;
}

/* Those of a universal file's parts follow each other. */
void read_linker_id(int fd, build_text *id)
{
    slice part;
    for (size_t i = 0; read_slice(fd, i, &part); i++) {
        commands found = read_commands(fd, &part);
        if (!found.has_uuid) {
            *id->text = '\0';
            return;
        }
        append_id(id, found.uuid, sizeof found.uuid);
    }
}

/* The list has each function's distance from the one before, in LEB128. Gives 0 at its end. */
static uint64_t next_distance(const unsigned char *list, size_t size, size_t *at)
{
    uint64_t distance = 0;
    for (unsigned shift = 0; *at < size && shift < 64; shift += 7) {
        distance |= (uint64_t)(list[*at] & 0x7f) << shift;
        if (!(list[(*at)++] & 0x80))
            break;
    }
    return distance;
}

/* Returns how many of the offsets, from the first on, are in the part. */
static size_t find_in_slice(int fd, const uint64_t *offsets, size_t count, code_span *spans)
{
    slice part = find_slice(fd, *offsets);
    commands found = read_commands(fd, &part);
    unsigned char *list = malloc((size_t)found.starts.size + 1);
    size_t size = list && read_at(fd, list, found.starts.size, part.start + found.starts.offset)
                      ? found.starts.size
                      : 0;
    size_t i = 0, at = 0;
    uint64_t start = 0, next = next_distance(list, size, &at);
    for (; i < count && (i == 0 || offsets[i] < part.end); i++) {
        uint64_t offset = offsets[i] - part.start;
        while (next > start && next <= offset) {
            start = next;
            next += next_distance(list, size, &at);
        }
        uint64_t end = next > start ? next : found.code_end;
        if (start && offset < end)
            spans[i] = (code_span){part.start + start, end - start, found.text_address + start,
                                   part.architecture};
    }
    free(list);
    return i;
}

void find_code_spans(const char *path, const uint64_t *offsets, size_t count, code_span *spans)
{
    int fd = open_code_file(path);
    if (fd < 0)
        return;
    for (size_t done = 0; done < count;)
        done += find_in_slice(fd, offsets + done, count - done, spans + done);
    close(fd);
}
