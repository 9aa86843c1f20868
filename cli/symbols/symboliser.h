/*
 * From an address in a process to a module and an offset, at once, and from there to functions and
 * lines, at the end. Each distinct pair of module and offset is a location, and has a number.
 */
#ifndef CLI_SYMBOLS_SYMBOLISER_H
#define CLI_SYMBOLS_SYMBOLISER_H

#include "profile/builder.h"
#include "symbols/spaces.h"

typedef struct module {
    const char *path;     /* or a word in square brackets */
    uint64_t identity;    /* tells apart modules with one path: a file's version, or a JIT's pid */
    const char *build_id; /* as build_id.h has it; NULL if the file that ran was not found */
    struct image *image;  /* on Linux, the open file; or NULL */
    struct jit_process *jit; /* on Linux, where to find a JIT's map; or NULL */
} module;

/* A zeroed one is empty. A lack of memory shows in the arena or in the spaces. */
typedef struct symboliser {
    spaces spaces;
    module *modules;
    size_t module_count;
    interner module_keys;
    struct location_key *locations;
    size_t location_count;
    hwt_map location_by_hash;
    hwt_arena arena;
} symboliser;

/* The module's index, for a mapping. HWT_ABSENT if memory ran out. */
size_t symboliser_module(symboliser *s, const char *path, uint64_t identity);

/* The linker's hash of an ELF file. The kernel gives at most 20 bytes. */
typedef struct build_id {
    uint8_t size; /* 0 if unknown */
    uint8_t bytes[20];
} build_id;

/* A mapping of code, as Linux or the simulator reports it. */
typedef struct code_mapping {
    uint64_t start, size, offset;
    uint64_t device, inode; /* 0 if unknown */
    const char *path;
    build_id id;
} code_mapping;

/* Each system has its own. Linux's opens the file at once, and keeps it until images_close. */
void images_note_mapping(symboliser *symbols, space *s, const code_mapping *code);
void images_close(symboliser *symbols);

/* Sets *location, unless nothing is mapped at the address. `process` may be NULL. */
bool symboliser_locate(symboliser *s, const space *process, uint64_t address, uint32_t *location);

uint64_t location_offset(const symboliser *s, uint32_t location);

/* The location of a placeholder, such as UNKNOWN_MODULE. */
uint32_t symboliser_placeholder(symboliser *s, const char *module_name);

uint32_t symboliser_in_kernel(symboliser *s, uint64_t address);

/* The frames at one location, the innermost first, as indexes into a builder's. */
typedef struct frame_list {
    const uint32_t *frames;
    uint32_t count;
} frame_list;

/* A location that is being named. */
typedef struct code_place {
    uint64_t offset;
    frame_list named;
    uint32_t location;
} code_place;

/* Of places in order, the index of the first that is not below the offset; or the count. */
size_t first_place_from(const code_place *places, size_t count, uint64_t offset);

/* Names as many of one module's places as it can, and adds to warnings what stood in the way. The
 * places are in order of offset. */
typedef void module_namer(const module *m, code_place *places, size_t count, profile_builder *b,
                          hwt_strings *warnings);

/* This system's. */
module_namer name_module;

/* Gives each location's frames, which last as long as the symboliser and the builder's arena. One
 * that the namer leaves gets a frame with no name. NULL if memory ran out. */
const frame_list *symboliser_name(symboliser *s, module_namer *namer, profile_builder *b,
                                  hwt_strings *warnings);

/* For a namer: adds a frame that nothing was inlined into. */
frame_list single_frame(profile_builder *b, frame_info frame);

void symboliser_free(symboliser *s);

#endif
