#include "sample/linux/unwind.h"

#include "base/text.h"

#include <string.h>

/* By DWARF's number for a register, its place among those that the kernel saved. */
#if defined(__x86_64__)
enum { STACK_POINTER = 7, PROGRAM_COUNTER = 8, REGISTER_COUNT = 17 };
static size_t place_of(size_t number)
{
    static const uint8_t places[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8};
    return places[number];
}
#else
enum { STACK_POINTER = 31, PROGRAM_COUNTER = 32, REGISTER_COUNT = 32 };
static size_t place_of(size_t number)
{
    return number;
}
#endif

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread_context)
{
    (void)dwfl;
    if (*thread_context)
        return 0;
    *thread_context = context;
    return 1;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
    (void)dwfl;
    const stack_copy *copy = ((const unwinder *)context)->copy;
    uint64_t at = address - copy->registers[STACK_POINTER];
    if (at > copy->size || copy->size - at < sizeof *word)
        return false;
    memcpy(word, copy->bytes + at, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const unwinder *u = context;
    Dwarf_Word registers[REGISTER_COUNT];
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        registers[i] = u->copy->registers[place_of(i)];
    u->dw->dwfl_thread_state_register_pc(thread, u->copy->registers[PROGRAM_COUNTER]);
    return u->dw->dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, registers);
}

/* Unwind tables are in the module itself, and reading debug files now would lose samples. */
static int find_no_debug_file(Dwfl_Module *m, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)m, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static Dwfl *open_session(unwinder *u, const symboliser *symbols, const space *s)
{
    static const Dwfl_Callbacks finders = {.find_debuginfo = find_no_debug_file};
    static const Dwfl_Thread_Callbacks readers = {.next_thread = next_thread,
                                                  .memory_read = read_memory,
                                                  .set_initial_registers = set_registers};
    Dwfl *dwfl = u->dw->dwfl_begin(&finders);
    if (!dwfl)
        return NULL;
    for (size_t i = s->count; i-- > 0;) {
        const mapping *m = &s->mappings[i];
        uint64_t address;
        if (image_address_of(&symbols->modules[m->module], m->offset, &address))
            image_report(u->dw, dwfl, &symbols->modules[m->module], m->start - address);
    }
    u->dw->dwfl_report_end(dwfl, NULL, NULL);
    if (u->dw->dwfl_attach_state(dwfl, NULL, 1, &readers, u))
        return dwfl;
    u->dw->dwfl_end(dwfl);
    return NULL;
}

static Dwfl *session_for(unwinder *u, const symboliser *symbols, const space *s)
{
    struct unwind_session *chosen = u->sessions;
    for (size_t i = 1; i < UNWIND_SESSIONS && chosen->version != s->version; i++)
        if (u->sessions[i].version == s->version || u->sessions[i].last_use < chosen->last_use)
            chosen = &u->sessions[i];
    if (chosen->version != s->version) {
        u->dw->dwfl_end(chosen->dwfl);
        chosen->dwfl = open_session(u, symbols, s);
        chosen->version = s->version;
    }
    chosen->last_use = ++u->uses;
    return chosen->dwfl;
}

typedef struct walk {
    const libdw *dw;
    uint64_t *addresses;
    size_t depth;
} walk;

/* A frame that a signal interrupted holds no return address, so it is made to look like one. */
static int note_frame(Dwfl_Frame *frame, void *context)
{
    walk *w = context;
    Dwarf_Addr address;
    bool is_interrupted = false;
    if (!w->dw->dwfl_frame_pc(frame, &address, w->depth ? &is_interrupted : NULL))
        return DWARF_CB_ABORT;
    w->addresses[w->depth++] = address + is_interrupted;
    return w->depth < MAX_RAW_DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

size_t unwind(unwinder *u, const symboliser *symbols, const space *s, const stack_copy *copy,
              uint64_t *addresses)
{
    walk w = {u->dw, addresses, 0};
    Dwfl *dwfl = s ? session_for(u, symbols, s) : NULL;
    addresses[0] = copy->registers[PROGRAM_COUNTER];
    u->copy = copy;
    if (dwfl)
        u->dw->dwfl_getthread_frames(dwfl, 1, note_frame, &w);
    u->copy = NULL;
    return w.depth ? w.depth : 1;
}

void unwinder_free(unwinder *u)
{
    for (size_t i = 0; u->dw && i < UNWIND_SESSIONS; i++)
        u->dw->dwfl_end(u->sessions[i].dwfl);
    *u = (unwinder){0};
}
