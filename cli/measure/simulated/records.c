#include "measure/simulated/records.h"

#include "base/text.h"
#include "profile/names.h"

#include <inttypes.h>
#include <string.h>

static size_t count_texts(const char *bytes, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += !bytes[i];
    return count;
}

static bool is_whole_code(const hwt_code_record *code, size_t rest)
{
    size_t callers = code->caller_count * sizeof(uint64_t);
    return code->caller_count <= HWT_MAX_RECORD_CALLERS && code->cost_count <= HWT_COST_COUNT &&
           callers <= rest &&
           (rest - callers) % ((1U + code->cost_count) * sizeof(uint64_t)) == 0 &&
           count_texts(code->thread_name, sizeof code->thread_name);
}

static bool is_sound(const hwt_record_header *header)
{
    static const size_t body_sizes[HWT_RECORD_TYPES] = {
        [HWT_RECORD_PROGRAM] = sizeof(hwt_start_record),
        [HWT_RECORD_CHILD] = sizeof(hwt_start_record),
        [HWT_RECORD_EXEC] = sizeof(hwt_totals_record),
        [HWT_RECORD_EXIT] = sizeof(hwt_totals_record),
        [HWT_RECORD_MARK] = sizeof(hwt_mark_record),
        [HWT_RECORD_MAPPING] = sizeof(hwt_mapping_record),
        [HWT_RECORD_CODE] = sizeof(hwt_code_record),
        [HWT_RECORD_ILLEGAL] = sizeof(hwt_mapping_record)};
    size_t size = header->size - sizeof *header;
    if (header->type >= HWT_RECORD_TYPES || size < body_sizes[header->type] || !header->pid)
        return false;
    const void *body = header + 1;
    const char *rest = (const char *)body + body_sizes[header->type];
    size -= body_sizes[header->type];
    switch (header->type) {
    case HWT_RECORD_PROGRAM:
    case HWT_RECORD_CHILD:
        return count_texts(rest, size) >= ((const hwt_start_record *)body)->word_count;
    case HWT_RECORD_MARK:
        return !rest[-1];
    case HWT_RECORD_MAPPING:
    case HWT_RECORD_ILLEGAL:
    case HWT_RECORD_SECTION:
        return count_texts(rest, size);
    case HWT_RECORD_CODE:
        return is_whole_code(body, size);
    default:
        return true;
    }
}

static void read_start(simulator_records *r, uint32_t pid, const hwt_start_record *start)
{
    char version[sizeof start->valgrind_version];
    hwt_copy_part(version, sizeof version, start->valgrind_version, sizeof version - 1);
    hwt_printable(r->valgrind_version, sizeof r->valgrind_version, version);
    region_costs_forget(&r->regions, pid);
}

static void read_illegal(simulator_records *r, const hwt_mapping_record *place)
{
    const char *path = (const char *)(place + 1);
    if (*path)
        hwt_format(r->illegal_place, sizeof r->illegal_place, "%.255s+0x%" PRIx64, base_name(path),
                   place->offset);
    else
        hwt_format(r->illegal_place, sizeof r->illegal_place, "0x%" PRIx64, place->start);
}

static void read_record(simulator_records *r, const hwt_record_header *header)
{
    const void *body = header + 1;
    const hwt_totals_record *totals = body;
    const hwt_mark_record *mark = body;
    mark_label label;
    r->is_of_other_release = header->type == HWT_RECORD_PROGRAM && header->size > sizeof *header &&
                             ((const hwt_start_record *)body)->version != HWT_RECORD_VERSION;
    r->is_damaged = r->is_of_other_release || !is_sound(header);
    if (r->is_damaged)
        return;
    r->by_type[header->type]++;
    if (header->type == HWT_RECORD_PROGRAM || header->type == HWT_RECORD_CHILD) {
        read_start(r, header->pid, body);
    } else if (header->type == HWT_RECORD_EXEC || header->type == HWT_RECORD_EXIT) {
        hwt_costs_add(&r->total, &totals->costs);
        r->variation |= (uint32_t)totals->variation;
    } else if (header->type == HWT_RECORD_MARK && mark_label_parse(mark->label, &label)) {
        region_costs_add(&r->regions, label, &mark->costs);
    } else if (header->type == HWT_RECORD_ILLEGAL && !*r->illegal_place) {
        read_illegal(r, body);
    }
    if (r->listener)
        r->listener->on_record(r->listener, header);
}

void simulator_records_read(simulator_records *r, const char *bytes, size_t size)
{
    const hwt_record_header *header = (const void *)r->buffer;
    while (size > 0 && !r->is_damaged) {
        size_t wanted = (r->used < sizeof *header ? sizeof *header : header->size) - r->used;
        size_t taken = wanted < size ? wanted : size;
        memcpy((char *)r->buffer + r->used, bytes, taken);
        r->used += taken;
        bytes += taken;
        size -= taken;
        if (r->used < sizeof *header)
            return;
        r->is_damaged =
            header->size < sizeof *header || header->size > sizeof r->buffer || header->size % 8;
        if (r->used == header->size) {
            r->used = 0;
            read_record(r, header);
        }
    }
}

void simulator_records_finish(simulator_records *r)
{
    r->is_damaged |= r->used > 0;
}

bool every_process_ended(const simulator_records *r)
{
    uint64_t forks = r->by_type[HWT_RECORD_FORK];
    return r->by_type[HWT_RECORD_CHILD] == forks && r->by_type[HWT_RECORD_EXIT] == 1 + forks;
}

bool every_program_started(const simulator_records *r)
{
    return 1 + r->by_type[HWT_RECORD_EXEC] ==
           r->by_type[HWT_RECORD_PROGRAM] + r->by_type[HWT_RECORD_RESUME];
}
