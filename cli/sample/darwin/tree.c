#include "sample/darwin/tree.h"

#include "measure/darwin/thread_ids.h"
#include "os/darwin.h"

#include <stdlib.h>

traced_process *tree_process(const process_tree *tree, uint64_t pid)
{
    size_t index = hwt_map_get(&tree->process_by_pid, pid);
    return index != HWT_ABSENT && tree->processes[index].is_member ? &tree->processes[index] : NULL;
}

traced_thread *tree_thread(const process_tree *tree, uint64_t id)
{
    size_t index = hwt_map_get(&tree->thread_by_id, id);
    return index == HWT_ABSENT || !tree->threads[index].id ? NULL : &tree->threads[index];
}

/* A pid that is used again takes its old entry, once that has no threads. */
static traced_process *add_process(process_tree *tree, uint64_t pid, uint64_t parent_pid)
{
    hwt_arena *arena = tree->sink->arena;
    size_t index = hwt_map_get(&tree->process_by_pid, pid);
    if (index == HWT_ABSENT || tree->processes[index].thread_count) {
        index = tree->process_count;
        traced_process *all = hwt_arena_grow(arena, tree->processes, index, sizeof *all);
        arena->failed |= !all || !hwt_map_put(&tree->process_by_pid, pid, index);
        if (!all || arena->failed)
            return NULL;
        tree->processes = all;
        tree->process_count++;
    }
    tree->processes[index] = (traced_process){.pid = pid, .is_member = true};
    spaces_add(&tree->sink->symbols.spaces, pid, parent_pid);
    return &tree->processes[index];
}

/* Drops the freed threads if they are many, so that a long run takes no more memory. */
static bool make_room_for_thread(process_tree *tree)
{
    if (tree->thread_count < tree->thread_room)
        return true;
    if (tree->freed_count <= tree->thread_count / 2) {
        size_t room = 2 * tree->thread_room + 16;
        traced_thread *all = realloc(tree->threads, room * sizeof *all);
        if (all) {
            tree->threads = all;
            tree->thread_room = room;
        }
        return all != NULL;
    }
    hwt_map_free(&tree->thread_by_id);
    tree->thread_by_id = (hwt_map){0};
    size_t kept = 0;
    bool is_indexed = true;
    for (size_t i = 0; i < tree->thread_count; i++)
        if (tree->threads[i].id) {
            is_indexed &= hwt_map_put(&tree->thread_by_id, tree->threads[i].id, kept);
            tree->threads[kept++] = tree->threads[i];
        }
    tree->thread_count = kept;
    tree->freed_count = 0;
    return is_indexed;
}

static traced_thread *add_thread(process_tree *tree, uint64_t id, traced_process *process,
                                 uint64_t ticks)
{
    /* No thread has the id 0, which marks a free place. */
    if (id == 0)
        return NULL;
    pending_samples *pending = calloc(tree->sink->builder.profile.event_count, sizeof *pending);
    if (!pending || !make_room_for_thread(tree) ||
        !hwt_map_put(&tree->thread_by_id, id, tree->thread_count)) {
        free(pending);
        tree->sink->arena->failed = true;
        return NULL;
    }
    /* If the record of its start was lost, its process may have been taken for dead. */
    if (process->thread_count++ == 0 && !spaces_find(&tree->sink->symbols.spaces, process->pid))
        spaces_add(&tree->sink->symbols.spaces, process->pid, 0);
    tree->threads[tree->thread_count] =
        (traced_thread){.id = id,
                        .process = (size_t)(process - tree->processes),
                        .since_ticks = ticks,
                        .pending = pending,
                        .seen_ticks = ticks};
    return &tree->threads[tree->thread_count++];
}

void tree_follow(process_tree *tree, pid_t pid, bool is_running, uint64_t ticks)
{
    traced_process *root = add_process(tree, (uint64_t)pid, 0);
    if (!root)
        return;
    root->is_launcher = !is_running;
    uint64_t unused;
    hwt_os_unique_ids(pid, &root->unique_id, &unused);
    /* A child is known by the thread that made it, so those that exist already must be. */
    size_t count;
    uint64_t *ids = list_thread_ids(pid, &count);
    tree->sink->arena->failed |= !ids;
    for (size_t i = 0; ids && i < count; i++) {
        traced_thread *thread = add_thread(tree, ids[i], root, ticks);
        if (thread)
            thread->is_launcher = !is_running;
    }
    free(ids);
}

/* Unique ids only rise, so a new thread of an older process, such as the kernel, is no child. */
void tree_note_new_thread(process_tree *tree, const kdebug_record *r)
{
    uint64_t id = r->arguments[0], pid = r->arguments[1], unique_id = r->arguments[3];
    traced_process *process = tree_process(tree, pid);
    if (process && process->unique_id && process->unique_id != unique_id) {
        process->is_member = false;
        process = NULL;
    }
    const traced_thread *creator = tree_thread(tree, r->thread);
    if (!process && creator && pid != 0 && unique_id > tree->processes[creator->process].unique_id)
        process = add_process(tree, pid, tree->processes[creator->process].pid);
    if (!process)
        return;
    process->unique_id = unique_id;
    bool is_for_exec = r->arguments[2] && creator && &tree->processes[creator->process] == process;
    traced_thread *thread = tree_thread(tree, id) ? NULL : add_thread(tree, id, process, r->ticks);
    if (thread) {
        thread->was_born = true;
        thread->replaces = is_for_exec ? r->thread : 0;
    }
}

traced_thread *tree_note_thread_info(process_tree *tree, const kdebug_record *r)
{
    traced_process *process = tree_process(tree, r->arguments[0]);
    if (!process || !r->arguments[1] || tree_thread(tree, r->arguments[1]))
        return NULL;
    return add_thread(tree, r->arguments[1], process, r->ticks);
}

void tree_note_exec(process_tree *tree, traced_process *process, traced_thread *successor)
{
    sink_note_exec(tree->sink, process->pid);
    process->image++;
    process->is_launcher = false;
    process->name[0] = '\0';
    if (!successor)
        return;
    traced_thread *replaced = tree_thread(tree, successor->replaces);
    if (replaced) {
        replaced->is_replaced = true;
        successor->ready_ticks = replaced->ready_ticks;
    }
    successor->replaces = 0;
}

static void free_thread(traced_thread *thread)
{
    free(thread->pending);
    stack_clear(&thread->arriving);
    stack_clear(&thread->blocked);
    *thread = (traced_thread){0};
}

void tree_remove_thread(process_tree *tree, traced_thread *thread)
{
    traced_process *process = &tree->processes[thread->process];
    space *s = spaces_find(&tree->sink->symbols.spaces, process->pid);
    if (--process->thread_count == 0 && process->is_member && s)
        spaces_remove(s);
    free_thread(thread);
    tree->freed_count++;
}

void tree_free(process_tree *tree)
{
    for (size_t i = 0; i < tree->thread_count; i++)
        free_thread(&tree->threads[i]);
    free(tree->threads);
    hwt_map_free(&tree->process_by_pid);
    hwt_map_free(&tree->thread_by_id);
    *tree = (process_tree){0};
}
