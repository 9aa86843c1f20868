#include "mappings.h"

#include "records.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_xarray.h>

static XArray *announced; /* of hwt_mapping_record; no two overlap */

const HChar *mapped_file(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    return path ? path : "";
}

static hwt_mapping_record mapping_at(Addr address)
{
    const NSegment *s = VG_(am_find_nsegment)(address);
    return s ? (hwt_mapping_record){s->start, s->end + 1 - s->start, (ULong)s->offset, s->dev,
                                    s->ino}
             : (hwt_mapping_record){.start = address, .size = 1};
}

static void send_mapping(hwt_record_type type, hwt_mapping_record mapping)
{
    enum { LONGEST_PATH = HWT_MAX_RECORD_SIZE - 64 };
    const HChar *path = mapped_file(mapping.start);
    SizeT length = VG_MIN(VG_(strlen)(path), LONGEST_PATH);
    hwt_mapping_record *body = record_add(type, sizeof mapping + length + 1);
    *body = mapping;
    VG_(memcpy)(body + 1, path, length);
}

void mappings_announce(Addr address)
{
    hwt_mapping_record mapping = mapping_at(address);
    if (!announced)
        announced = VG_(newXA)(VG_(malloc), "mappings", VG_(free), sizeof mapping);
    for (Word i = VG_(sizeXA)(announced); i-- > 0;) {
        const hwt_mapping_record *known = VG_(indexXA)(announced, i);
        if (known->start >= mapping.start + mapping.size ||
            mapping.start >= known->start + known->size)
            continue;
        if (VG_(memcmp)(known, &mapping, sizeof mapping) == 0)
            return;
        VG_(removeIndexXA)(announced, i);
    }
    VG_(addToXA)(announced, &mapping);
    send_mapping(HWT_RECORD_MAPPING, mapping);
    /* The command opens the file now, since it may be gone by the end. */
    records_flush();
}

void mappings_announce_again(void)
{
    for (Word i = announced ? VG_(sizeXA)(announced) : 0; i-- > 0;) {
        hwt_mapping_record *known = VG_(indexXA)(announced, i);
        if (mapping_at(known->start).inode == known->inode)
            send_mapping(HWT_RECORD_MAPPING, *known);
        else
            VG_(removeIndexXA)(announced, i);
    }
}

void mappings_report_illegal(Addr address)
{
    hwt_mapping_record mapping = mapping_at(address);
    mapping.offset += address - mapping.start;
    mapping.start = address;
    send_mapping(HWT_RECORD_ILLEGAL, mapping);
    records_flush();
}
