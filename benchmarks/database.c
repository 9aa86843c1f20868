/* Reading an Apple event database: hwtally makes a catalogue of it, and libplist only a tree. */
#include "race.h"

#include "base/file.h"

#include <hwtally/events.h>

#include <plist/plist.h>
#include <stdio.h>
#include <stdlib.h>

static const char *path;

static void ours(size_t times)
{
    while (times--) {
        hwtally_catalog *catalog;
        hwtally_error err;
        hwtally_options options = HWTALLY_OPTIONS_INIT;
        options.database_path = path;
        insist(hwtally_catalog_open(&catalog, &options, &err), &err);
        hwtally_catalog_close(catalog);
    }
}

static void libplist(size_t times)
{
    while (times--) {
        hwt_bytes file;
        plist_t root = NULL;
        if (hwt_read_file(path, UINT32_MAX, &file))
            abort();
        (plist_is_binary(file.data, (uint32_t)file.size) ? plist_from_bin : plist_from_xml)(
            file.data, (uint32_t)file.size, &root);
        if (!root)
            abort();
        plist_free(root);
        free(file.data);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: bench_database FILE.plist\n", stderr);
        return EXIT_FAILURE;
    }
    path = argv[1];
    const runner runners[] = {{"libplist", libplist}, {"hwtally", ours}};
    RACE("database", runners, 3, 51);
    return EXIT_SUCCESS;
}
