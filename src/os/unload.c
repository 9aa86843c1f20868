#include "os/unload.h"

#include "base/text.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <link.h>
#include <sys/auxv.h>
#endif

static _Atomic bool destructors_have_begun;

bool hwt_os_at_exit(void (*handler)(void))
{
    return !destructors_have_begun && atexit(handler) == 0;
}

#ifdef __GLIBC__

typedef void release_function(void);

static _Atomic(release_function *) releases[8];
static _Atomic bool awaits_exit;
static bool is_unloading;

static void note_exit_has_begun(void)
{
    awaits_exit = false;
}

void hwt_os_on_unload(void (*release)(void))
{
    for (size_t i = 0; i < HWT_LENGTH(releases); i++) {
        release_function *known = releases[i];
        if (!known && atomic_compare_exchange_strong(&releases[i], &known, release)) {
            if (i == 0)
                awaits_exit = hwt_os_at_exit(note_exit_has_begun);
            return;
        }
        if (known == release)
            return;
    }
}

static bool is_marked_nodelete(uintptr_t dynamic_section)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    for (const ElfW(Dyn) *entry = (const void *)dynamic_section; entry && entry->d_tag; entry++)
        if (entry->d_tag == DT_FLAGS_1)
            return entry->d_un.d_val & DF_1_NODELETE;
    return false;
}

/* Gives 0 for other objects, and for ours 1 if it can be unloaded, else -1. Objects that are listed
 * before the loader came with the program. */
static int classify_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    bool *has_passed_loader = context, is_ours = false;
    uintptr_t dynamic_section = 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        is_ours |= segment->p_type == PT_LOAD && (uintptr_t)releases - start < segment->p_memsz;
        dynamic_section = segment->p_type == PT_DYNAMIC ? start : dynamic_section;
    }
    if (is_ours)
        return *has_passed_loader && !is_marked_nodelete(dynamic_section) ? 1 : -1;
    *has_passed_loader |= object->dlpi_addr && object->dlpi_addr == getauxval(AT_BASE);
    return 0;
}

/* exit() calls its handlers before destructors, and dlclose after. So does exit() with a handler
 * that was registered before main, which is why the object is looked at too. */
__attribute__((destructor)) static void tell_unload_from_exit(void)
{
    bool has_passed_loader = false;
    destructors_have_begun = true;
    is_unloading = awaits_exit && dl_iterate_phdr(classify_object, &has_passed_loader) > 0;
}

static void release_at_unload(void)
{
    for (size_t i = HWT_LENGTH(releases); is_unloading && i-- > 0;) {
        release_function *release = releases[i];
        if (release)
            release();
    }
}

/* A destructor of priority 100, which follows the exit hook and all that a program may declare. */
static release_function *last_destructor __attribute__((section(".fini_array.00100"), used)) =
    release_at_unload;

#else

void hwt_os_on_unload(void (*release)(void))
{
    (void)release;
}

#endif
