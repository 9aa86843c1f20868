/*
 * In place of libFuzzer:  fuzz_TARGET RUNS FOLDER
 *
 * It tries each file in the folder, and then RUNS mutations of them, the same ones every time. An
 * input that fails is left in the folder fuzz_TARGET.failed, which `fuzz_TARGET 0` can try again.
 */
#include "base/file.h"
#include "base/number.h"
#include "support/fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma weak LLVMFuzzerCustomMutator

enum { MAX_INPUT_SIZE = 16384 };

static hwt_bytes seeds[128];
static size_t seed_count;
static uint64_t random_state;

static size_t below(size_t limit)
{
    return random_below(&random_state, limit);
}

static size_t insert(uint8_t *data, size_t size, size_t max_size, size_t at, const void *bytes,
                     size_t count)
{
    if (count > max_size - size)
        return size;
    memmove(data + at + count, data + at, size - at);
    memcpy(data + at, bytes, count);
    return size + count;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
    static const char *const awkward[] = {
        "0",  "-1", "255",  "4294967296", "18446744073709551615", "1e308", "\n", "\r",
        "\"", "\\", "\x1b", "\xff",       "\xe2\x80\x9c",         " ",     "/",  ","};
    size_t at = below(size + 1), count = 1 + below(1 + below(48));
    const hwt_bytes *other = &seeds[below(seed_count)];
    size_t from = below(other->size);
    const char *text = awkward[below(HWT_LENGTH(awkward))];
    switch (at == size ? below(2) : below(6)) {
    case 0:
        return insert(data, size, max_size, at, text, strlen(text));
    case 1:
        return insert(data, size, max_size, at, other->data + from,
                      count < other->size - from ? count : other->size - from);
    case 2:
        count = count < size - at ? count : size - at;
        memmove(data + at, data + at + count, size - at - count);
        return size - count;
    case 3:
        data[at] = (uint8_t)below(256);
        return size;
    default:
        /* A changed number keeps most inputs well formed, and so goes deeper. */
        while (at + 1 < size && !hwt_is_digit((char)data[at]))
            at++;
        data[at] = (uint8_t)('0' + below(10));
        return size;
    }
}

static void read_seeds(const char *folder)
{
    char pattern[PATH_MAX];
    glob_t paths;
    CHECK(hwt_format(pattern, sizeof pattern, "%s/*", folder));
    CHECK(glob(pattern, 0, NULL, &paths) == 0 && paths.gl_pathc <= HWT_LENGTH(seeds));
    for (; seed_count < paths.gl_pathc; seed_count++)
        CHECK(hwt_read_file(paths.gl_pathv[seed_count], MAX_INPUT_SIZE, &seeds[seed_count]) == 0);
    globfree(&paths);
}

static void try_input(int kept, const uint8_t *data, size_t size)
{
    CHECK(pwrite(kept, data, size, 0) == (ssize_t)size && ftruncate(kept, (off_t)size) == 0);
    uint8_t *exact = malloc(size + !size);
    CHECK(exact);
    LLVMFuzzerTestOneInput(memcpy(exact, data, size), size);
    free(exact);
}

int main(int argc, char **argv)
{
    uint64_t runs;
    if (argc != 3 || !hwt_is_u64(argv[1], 10, &runs)) {
        fprintf(stderr, "usage: %s RUNS FOLDER\n", argv[0]);
        return 2;
    }
    read_seeds(argv[2]);
    char folder[PATH_MAX], path[PATH_MAX];
    hwt_format(folder, sizeof folder, "%s.failed", program_invocation_short_name);
    hwt_format(path, sizeof path, "%s/input", folder);
    mkdir(folder, 0777);
    int kept = open(path, O_WRONLY | O_CREAT, 0666);
    CHECK(kept >= 0);
    for (uint64_t run = 0; run < seed_count + runs; run++) {
        static uint8_t data[MAX_INPUT_SIZE];
        size_t size = seeds[run % seed_count].size;
        memcpy(data, seeds[run % seed_count].data, size);
        for (size_t left = run < seed_count ? 0 : 1 + below(4); left > 0; left--)
            size = LLVMFuzzerCustomMutator
                       ? LLVMFuzzerCustomMutator(data, size, sizeof data, (unsigned)below(INT_MAX))
                       : LLVMFuzzerMutate(data, size, sizeof data);
        try_input(kept, data, size);
    }
    close(kept);
    unlink(path);
    rmdir(folder);
    printf("%zu seeds and %s mutations passed\n", seed_count, argv[1]);
    return 0;
}
