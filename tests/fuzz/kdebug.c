/*
 * XNU's trace records, into a profile that atos names. The first line says whether the process was
 * running, whether there is a link register, and which counter is sampled (0 for wall time). Each
 * later one is a record: a letter from `kinds`, its thread and its arguments. An empty line ends a
 * batch. After a form feed comes what atos prints, and after a second one the start of the
 * program's file.
 */
#include "os/darwin.h"
#include "sample/darwin/decoder.h"
#include "support/fuzz.h"
#include "support/profiles.h"
#include "symbols/build_id.h"
#include "symbols/darwin/atos.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { ROOT_PID = 5, PERIOD = 1000, BATCH_SIZE = 64, PAGE = 0x1000, NO_CHILD = INT_MAX };

static const struct {
    char letter;
    uint32_t id;
} kinds[] = {{'n', KDEBUG_NEW_THREAD},
             {'e', KDEBUG_EXEC},
             {'f', KDEBUG_THREAD_FREED},
             {'x', KDEBUG_THREAD_EXIT},
             {'l', KDEBUG_LOST},
             {'r', KDEBUG_OUT_OF_ORDER},
             {'s', KDEBUG_SAMPLE | KDEBUG_START},
             {'i', KDEBUG_THREAD_INFO},
             {'h', KDEBUG_STACK_HEADER},
             {'w', KDEBUG_STACK_FRAMES},
             {'o', KDEBUG_OVERFLOW | KDEBUG_START},
             {'b', KDEBUG_WAIT},
             {'t', KDEBUG_THREAD_TIMES},
             {'u', KDEBUG_THREAD_RUNNABLE},
             {'c', KDEBUG_THREAD_COUNTERS}};

static memory_file program, atos_output;
static bool is_asking_atos;

int __wrap_hwt_os_process_info(pid_t pid, int flavor, uint64_t argument, void *out, size_t *size);
int __wrap_hwt_os_process_name(pid_t pid, char *name, size_t size);
int __wrap_hwt_os_unique_ids(pid_t pid, uint64_t *own, uint64_t *parents);
pid_t __wrap_fork(void), __real_fork(void);
pid_t __wrap_waitpid(pid_t pid, int *status, int options), __real_waitpid(pid_t, int *, int);
FILE *__wrap_fdopen(int fd, const char *mode), *__real_fdopen(int fd, const char *mode);

/* In turn, a page is the program, data, code made at run time, and the shared cache. */
static void describe_page(uint64_t address, unsigned char *info)
{
    enum { PROTECTION = 0, FLAGS = 12, ADDRESS = 80, SIZE = 88, PATH = 248 };
    uint64_t start = address / PAGE * PAGE, size = PAGE, kind = address / PAGE % 4;
    memcpy(info + ADDRESS, &start, sizeof start);
    memcpy(info + SIZE, &size, sizeof size);
    info[PROTECTION] = kind == 2 ? 3 : 5;
    info[FLAGS] = kind == 0;
    hwt_copy((char *)info + PATH, sizeof program.path, kind == 1 ? program.path : "");
}

/* The root has the threads 1 and 2. Processes with even pids are gone by the time of asking. */
int __wrap_hwt_os_process_info(pid_t pid, int flavor, uint64_t argument, void *out, size_t *size)
{
    enum { REGION = 8, THREAD_IDS = 28 };
    const uint64_t threads[] = {1, 2};
    if (pid % 2 == 0)
        return ESRCH;
    if (flavor == REGION)
        describe_page(argument, out);
    if (flavor == THREAD_IDS)
        memcpy(out, threads, *size = sizeof threads);
    return 0;
}

int __wrap_hwt_os_unique_ids(pid_t pid, uint64_t *own, uint64_t *parents)
{
    *own = (uint64_t)pid;
    *parents = 1;
    return 0;
}

int __wrap_hwt_os_process_name(pid_t pid, char *name, size_t size)
{
    return pid % 2 && hwt_format(name, size, "p%d", (int)pid) ? 0 : ESRCH;
}

/* atos is never started: these three make it seem to have printed the input. */
pid_t __wrap_fork(void)
{
    return is_asking_atos ? NO_CHILD : __real_fork();
}

pid_t __wrap_waitpid(pid_t pid, int *status, int options)
{
    return pid == NO_CHILD ? pid : __real_waitpid(pid, status, options);
}

FILE *__wrap_fdopen(int fd, const char *mode)
{
    if (!is_asking_atos)
        return __real_fdopen(fd, mode);
    close(fd);
    return fopen(atos_output.path, mode);
}

static kdebug_record read_record(const char *line)
{
    kdebug_record record = {0};
    for (size_t i = 0; i < HWT_LENGTH(kinds); i++)
        record.id = kinds[i].letter == *line ? kinds[i].id : record.id;
    record.thread = next_number(&line);
    for (size_t i = 0; i < HWT_LENGTH(record.arguments); i++)
        record.arguments[i] = next_number(&line);
    return record;
}

/* The root's first thread is followed until it is freed, so none of those samples may be missed. */
typedef struct expectation {
    traced_event event;
    uint64_t least, most;
    bool is_followed;
} expectation;

static void expect(expectation *e, const kdebug_record *r)
{
    bool is_trigger = e->event.counter == BY_TIMER
                          ? r->id == (KDEBUG_SAMPLE | KDEBUG_START) &&
                                r->arguments[1] == ACTION_OF_TIMER && r->arguments[3]
                          : r->id == (KDEBUG_OVERFLOW | KDEBUG_START) &&
                                (uint8_t)(r->arguments[0] >> 32) == e->event.counter;
    e->most += is_trigger;
    e->least += is_trigger && r->thread == 1 && e->is_followed;
    e->is_followed &= r->id != KDEBUG_THREAD_FREED || r->arguments[0] != 1;
}

static expectation decode(sample_sink *sink, char *lines)
{
    const char *line = strsep(&lines, "\n");
    expectation e = {.is_followed = next_number(&line)};
    decoder d = decoder_start(sink, &e.event);
    d.finder.has_link_register = next_number(&line);
    uint8_t counter = (uint8_t)next_number(&line);
    e.event = (traced_event){counter ? counter : BY_TIMER, PERIOD, .has_waits = !counter};
    tree_follow(&d.tree, ROOT_PID, e.is_followed, 0);
    uint64_t ticks = 0;
    kdebug_record batch[BATCH_SIZE];
    for (size_t count = 0; (line = strsep(&lines, "\n"));) {
        if (*line) {
            batch[count] = read_record(line);
            batch[count].ticks = ticks += PERIOD;
            expect(&e, &batch[count++]);
        }
        if (!*line || !lines || count == BATCH_SIZE) {
            decoder_add(batch, count, &d);
            count = 0;
        }
    }
    decoder_finish(&d, ticks);
    size_t free_places = 0;
    for (size_t i = 0; i < sink->symbols.spaces.count; i++)
        free_places += sink->symbols.spaces.items[i].pid == 0;
    CHECK(sink->symbols.spaces.count - free_places <= d.tree.process_count);
    CHECK(d.tree.freed_count <= d.tree.thread_count && d.tree.thread_count <= d.tree.thread_room);
    decoder_free(&d);
    return e;
}

static void name_program(const module *m, code_place *places, size_t count, profile_builder *b,
                         hwt_strings *warnings)
{
    (void)warnings;
    if (!is_same_text(m->path, program.path))
        return;
    size_t first = b->profile.frame_count;
    is_asking_atos = true;
    demangler d = {0};
    int fd = open_code_file(m->path);
    atos_name(m, fd, places, count, &d, b);
    close(fd);
    demangler_finish(&d, b->arena, &(hwt_strings){0});
    is_asking_atos = false;
    for (size_t i = first; i < b->profile.frame_count; i++) {
        frame_info frame = describe_frame(&b->profile, (uint32_t)i);
        CHECK(*frame.function && !strchr(frame.function, '\n') && !frame.file == !frame.line);
    }
}

static const char *cut_part(const char *part, const char *end, memory_file *file)
{
    const char *stop = memchr(part, '\f', (size_t)(end - part));
    if (file)
        memory_file_fill(file, part, (size_t)((stop ? stop : end) - part));
    return stop ? stop + 1 : end;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input(data, size);
    const char *end = text + size;
    cut_part(cut_part(cut_part(text, end, NULL), end, &atos_output), end, &program);
    text[strcspn(text, "\f")] = '\0';
    hwt_arena arena = {0};
    sample_sink sink;
    CHECK(sink_open(&sink, &arena, 1, true));
    expectation e = decode(&sink, text);

    uint64_t waiting = 0;
    for (size_t i = 0; i < sink.builder.profile.stack_count; i++)
        waiting += sink.builder.profile.stacks[i].weights->waiting;
    sample_totals totals = check_profile(&sink, name_program);
    CHECK(totals.samples <= e.most && (totals.samples >= e.least || sink_event(&sink, 0)->lost));
    CHECK(totals.value == totals.samples * PERIOD + waiting);
    sink_free(&sink);
    hwt_arena_free(&arena);
    free(text);
    return 0;
}
