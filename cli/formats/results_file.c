#include "formats/results_file.h"

#include "formats/results_reader.h"
#include "support/files.h"
#include "support/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 512 << 20, LARGE_FILE_SIZE = 1 << 20 };

static bool ends_as_object(const char *text, size_t size)
{
    while (size > 0 && strchr(" \t\r\n", text[size - 1]))
        size--;
    return size > 0 && text[size - 1] == '}';
}

static bool ends_with(const char *text, size_t size, const char *ending)
{
    size_t length = strlen(ending);
    return size >= length && memcmp(text + size - length, ending, length) == 0;
}

/* Names what ends at `stop`, where Jansson's message shows only bytes. NULL if it is unknown. */
static const char *name_non_json(const char *text, size_t stop)
{
    static const char *const endings[][2] = {
        {"\xc2\xa0", "a no-break space"},
        {"\xe2\x80\x8b", "a zero-width space"},
        {"\xef\xbb\xbf", "a byte-order mark that is not at the start"},
        {"\xe2\x80\x9c", "a curly quote"},
        {"\xe2\x80\x9d", "a curly quote"},
        {"\xe2\x80\x9e", "a curly quote"},
        {"'", "a single quote"},
        {"/", "a comment"},
        {"#", "a comment"},
        {"NaN", "NaN, where hwtally writes null"},
        {"Infinity", "Infinity, where hwtally writes null"},
        {"{\\", "rich text"}};
    for (size_t i = 0; i < HWT_LENGTH(endings); i++)
        if (ends_with(text, stop, endings[i][0]))
            return endings[i][1];
    if (!ends_with(text, stop, "]") && !ends_with(text, stop, "}"))
        return NULL;
    while (--stop > 0 && hwt_is_space(text[stop - 1]))
        continue;
    return ends_with(text, stop, ",") ? "a comma after the last item" : NULL;
}

static int fail_to_parse(const char *text, size_t size, const char *origin, const json_error_t *why,
                         hwtally_error *err)
{
    enum json_error_code kind = json_error_code(why);
    if (kind == json_error_out_of_memory || !*why->text)
        return hwt_fail_no_memory(err);
    if (kind == json_error_numeric_overflow)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "if it is a merged file, merge fewer at once",
                        "%.300s has a number of 2^63 or more, at line %d", origin, why->line);
    const char *remedy = "give a file that --json saved, whole", *problem = NULL;
    size_t stop = (size_t)why->position < size ? (size_t)why->position : size;
    if (kind == json_error_invalid_utf8) {
        remedy = "save it as UTF-8";
    } else if (kind == json_error_end_of_input_expected && ends_with(text, stop, "{")) {
        problem = "a second document starts";
        remedy = "keep each in a file of its own; `hwtally report` takes several";
    } else if (kind == json_error_invalid_syntax || kind == json_error_end_of_input_expected) {
        problem = name_non_json(text, stop);
        remedy = problem ? "save it as plain JSON, or use the file as hwtally saved it" : remedy;
    }
    return hwt_fail(err, HWTALLY_ERR_SYNTAX, remedy, "%.250s %s, at line %d, column %d: %s", origin,
                    kind == json_error_premature_end_of_input ? "is cut short"
                                                              : "is not valid JSON",
                    why->line, why->column, problem ? problem : why->text);
}

static int finish_reading(results_reading *reading, const char *origin, hwtally_error *err)
{
    const hwt_bytes *rest = &reading->splitter.rest;
    json_error_t why;
    errno = 0;
    json_t *root = json_loadb(rest->data, rest->size, JSON_PARSING_FLAGS, &why);
    /* Jansson calls a string that it has no memory for an invalid token. */
    if (!root && errno == ENOMEM)
        return hwt_fail_no_memory(err);
    if (!root)
        return fail_to_parse(rest->data, rest->size, origin, &why, err);
    int code = results_reading_end(reading, root, origin, err);
    json_decref(root);
    return code;
}

static int read_whole_text(results_reading *reading, const char *text, size_t size,
                           const char *origin, hwtally_error *err)
{
    if (size == 0)
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "measure again", "%.300s is empty", origin);
    /* This spares parsing a large file that cannot be whole. */
    if (size > LARGE_FILE_SIZE && *text == '{' && !ends_as_object(text, size))
        return hwt_fail(err, HWTALLY_ERR_SYNTAX, "give a file that --json saved, whole",
                        "%.300s is cut short, or has something after its end", origin);
    return json_splitter_feed(&reading->splitter, text, size)
               ? hwt_fail_no_memory(err)
               : finish_reading(reading, origin, err);
}

int results_parse(const char *text, size_t size, const char *origin, hwt_results *results,
                  hwtally_error *err)
{
    results_reading reading;
    results_reading_begin(&reading, results);
    int code = read_whole_text(&reading, text, size, origin, err);
    free(reading.splitter.rest.data);
    return code;
}

/* Opens a large file that is UTF-8 and begins and ends as an object. Returns -1 for any other. */
static int open_large_object(const char *path)
{
    struct stat status;
    char head[2], tail[64];
    invoker_become();
    bool is_large = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    status.st_size > LARGE_FILE_SIZE && status.st_size <= MAX_FILE_SIZE;
    int fd = is_large ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : -1;
    invoker_leave();
    if (fd < 0)
        return -1;
    if (pread(fd, head, sizeof head, 0) == sizeof head && head[0] == '{' && head[1] &&
        pread(fd, tail, sizeof tail, status.st_size - (off_t)sizeof tail) == sizeof tail &&
        ends_as_object(tail, sizeof tail))
        return fd;
    close(fd);
    return -1;
}

/* Closes fd. Returns 0 or an errno, as file_read_text does. */
static int feed_from_file(json_splitter *splitter, int fd)
{
    char text[65536];
    int error = 0;
    for (size_t total = 0; !error;) {
        ssize_t got = read(fd, text, sizeof text);
        if (got == 0)
            break;
        if (got < 0)
            error = errno == EINTR ? 0 : errno;
        else if ((total += (size_t)got) > MAX_FILE_SIZE)
            error = EFBIG;
        else if (memchr(text, '\0', (size_t)got))
            error = EILSEQ;
        else
            error = json_splitter_feed(splitter, text, (size_t)got);
    }
    close(fd);
    return error;
}

static int read_results_file(const char *path, bool skips_region_metrics, hwt_results *results,
                             hwtally_error *err)
{
    results_reading reading;
    results_reading_begin(&reading, results);
    reading.skips_region_metrics = skips_region_metrics;
    bool is_input = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
    hwt_bytes text = {0};
    int fd = is_input ? -1 : open_large_object(path);
    int error = fd >= 0 ? feed_from_file(&reading.splitter, fd)
                        : file_read_text(is_input ? "/dev/stdin" : path, MAX_FILE_SIZE, &text);
    int code;
    if (error == EFBIG)
        code = hwt_fail(err, HWTALLY_ERR_LIMIT, "measure fewer regions, threads or intervals",
                        "%.400s is larger than 512 MiB, the most that a results file may be", path);
    else if (error == EILSEQ)
        code = hwt_fail(err, HWTALLY_ERR_SYNTAX,
                        "give a file that --json saved; unpack a compressed one",
                        "%.400s is not text", path);
    else if (error)
        code = hwt_fail_errno(err, HWTALLY_ERR_SYSTEM, error, "check the path",
                              "cannot read %.400s", path);
    else if (fd >= 0)
        code = finish_reading(&reading, path, err);
    else
        code = read_whole_text(&reading, text.data, text.size, path, err);
    free(text.data);
    free(reading.splitter.rest.data);
    return code;
}

int results_file_read(const char *path, hwt_results *results, hwtally_error *err)
{
    return read_results_file(path, false, results, err);
}

int results_report_read(const char *path, hwt_results *results, hwtally_error *err)
{
    return read_results_file(path, true, results, err);
}
