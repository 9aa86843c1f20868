#include "knote.h"

#include "process.h"

static bool in_queue(const struct knote *knote, const struct process *owner, int queue)
{
    return knote->owner_id == owner->unique_id && knote->queue == queue;
}

static struct knote *find_knote(const struct process *owner, int queue, int pid)
{
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++)
        if (in_queue(knote, owner, queue) && knote->pid == pid)
            return knote;
    return NULL;
}

static struct knote *free_knote(void)
{
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++)
        if (!knote->owner_id)
            return knote;
    /* Closing a queue goes unseen, so some may be dead. Those whose target has gone matter least.
     */
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++)
        if (!process_find_alive(knote->target_id))
            return knote;
    fatal("more than %d processes are being watched", MAX_KNOTES);
}

int knote_change(const struct process *owner, int queue, const struct kevent *change)
{
    int pid = (int)change->ident;
    if (change->filter != EVFILT_PROC)
        return XNU_EINVAL;
    struct knote *knote = find_knote(owner, queue, pid);
    if (!knote && (change->flags & EV_DELETE || !(change->flags & EV_ADD)))
        return XNU_ENOENT;
    if (change->flags & EV_DELETE) {
        knote->owner_id = 0;
        return 0;
    }
    if (change->fflags & NOTE_TRACK)
        return XNU_ENOTSUP;
    if (!knote) {
        const struct process *target = process_find(pid);
        if (!target || target->state != PROCESS_ALIVE)
            return XNU_ESRCH;
        knote = free_knote();
        *knote = (struct knote){
            .owner_id = owner->unique_id,
            .target_id = target->unique_id,
            .queue = queue,
            .pid = pid,
            .flags = change->flags | EV_CLEAR,
        };
    }
    knote->wanted = change->fflags;
    knote->udata = (uintptr_t)change->udata;
    return 0;
}

int knote_collect(const struct process *owner, int queue, struct kevent *events, int room)
{
    int count = 0;
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++) {
        if (count == room || !in_queue(knote, owner, queue) || !knote->pending)
            continue;
        EV_SET(&events[count++], (uintptr_t)knote->pid, EVFILT_PROC, knote->flags, knote->pending,
               0, (void *)(uintptr_t)knote->udata);
        knote->pending = 0;
        if (knote->flags & EV_ONESHOT)
            knote->owner_id = 0;
    }
    return count;
}

void knote_post(const struct process *target, uint32_t note)
{
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++) {
        if (!knote->owner_id || knote->target_id != target->unique_id)
            continue;
        knote->pending |= note & knote->wanted;
        if (note == NOTE_EXIT)
            knote->flags |= EV_EOF | EV_ONESHOT;
    }
}

void knote_close(const struct process *owner, int queue)
{
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++)
        if (in_queue(knote, owner, queue))
            knote->owner_id = 0;
}

void knote_close_all(const struct process *owner)
{
    for (struct knote *knote = machine->knotes; knote < machine->knotes + MAX_KNOTES; knote++)
        if (knote->owner_id == owner->unique_id)
            knote->owner_id = 0;
}
