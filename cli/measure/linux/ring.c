#include "measure/linux/ring.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int ring_map(ring_buffer *ring, int fd, size_t wanted_size, hwtally_error *err)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = page;
    while (size < wanted_size)
        size *= 2;
    void *mapping;
    while ((mapping = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) ==
               MAP_FAILED &&
           errno == EPERM && size > page)
        size /= 2;
    int error = mapping == MAP_FAILED ? errno : 0;
    if (error)
        return hwt_fail_errno(err, error == EPERM ? HWTALLY_ERR_LIMIT : HWTALLY_ERR_SYSTEM, error,
                              "raise `ulimit -l` or kernel.perf_event_mlock_kb",
                              "cannot map a buffer for the kernel's records");
    *ring = (ring_buffer){mapping, (const unsigned char *)mapping + page, size};
    return HWTALLY_OK;
}

void ring_unmap(ring_buffer *ring)
{
    if (ring->control)
        munmap(ring->control, (size_t)sysconf(_SC_PAGESIZE) + ring->size);
    *ring = (ring_buffer){0};
}

bool ring_drain(ring_buffer *ring, record_visitor *visit, void *context)
{
    uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->control->data_tail;
    bool is_valid = head - tail <= ring->size && (head | tail) % 8 == 0;
    while (tail != head && is_valid) {
        size_t at = tail & (ring->size - 1), room = ring->size - at;
        const struct perf_event_header *record = (const void *)(ring->data + at);
        size_t size = record->size;
        is_valid = size >= sizeof *record && size % 8 == 0 && size <= head - tail;
        if (is_valid && size > room) {
            memcpy(joined, record, room);
            memcpy((unsigned char *)joined + room, ring->data, size - room);
            record = (const void *)joined;
        }
        if (is_valid)
            visit(record, context);
        tail += size;
    }
    __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
    return is_valid;
}
