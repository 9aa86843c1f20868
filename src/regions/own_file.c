#include "regions/own_file.h"

#include "base/file.h"
#include "os/file_time.h"
#include "os/user.h"
#include "regions/standard_error.h"
#include "results/file_name.h"
#include "results/write.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Locks a byte of the folder, chosen by the file's name, which leaves nothing behind. Returns false
 * if another has the name. */
static bool claim_name(hwt_own_file *file, const char *path)
{
#ifdef F_OFD_SETLK
    enum { SET_LOCK = F_OFD_SETLK, GET_LOCK = F_OFD_GETLK };
#else
    enum { SET_LOCK = F_SETLK, GET_LOCK = F_GETLK };
#endif
    char folder[HWT_PATH_SIZE];
    const char *name = path + hwt_folder_length(path);
    hwt_copy_part(folder, sizeof folder, path, (size_t)(name - path));
    hwt_os_file_close(&file->claim);
    file->claim = hwt_os_file_keep(open(folder, O_RDONLY | O_CLOEXEC));
    struct flock mine = {
        .l_type = F_RDLCK, .l_start = (off_t)(hwt_hash_text(0, name) >> 34), .l_len = 1};
    struct flock other = mine;
    other.l_type = F_WRLCK;
    return !file->claim.is_open || fcntl(file->claim.fd, SET_LOCK, &mine) != 0 ||
           fcntl(file->claim.fd, GET_LOCK, &other) != 0 || other.l_type == F_UNLCK;
}

static bool lists_this_process(const char *path)
{
    char member[32];
    hwt_bytes text;
    hwt_format(member, sizeof member, "\"pid\": %ld,", (long)getpid());
    bool is_listed = hwt_read_file(path, INT32_MAX, &text) == 0 && strstr(text.data, member);
    free(text.data);
    return is_listed;
}

/* A plug-in that was unloaded holds no lock, and has left only its file. */
static bool is_from_this_process(const char *path, bool is_named_for_it)
{
    uint64_t written_at = hwt_os_written_at(path);
    return written_at && !hwt_os_predates_process(written_at) &&
           (is_named_for_it || lists_this_process(path));
}

static void name_candidate(const hwt_own_file *file, char path[HWT_PATH_SIZE])
{
    const char *wanted = file->wanted;
    size_t stem = strlen(wanted) - (hwt_ends_with_fold(wanted, ".json") ? strlen(".json") : 0);
    hwt_copy_part(path, HWT_PATH_SIZE, wanted, stem);
    if (file->serial > 0)
        hwt_append(path, HWT_PATH_SIZE, ".%ld", (long)getpid());
    if (file->serial > 1)
        hwt_append(path, HWT_PATH_SIZE, "-%u", file->serial);
    hwt_append(path, HWT_PATH_SIZE, "%s", wanted + stem);
}

static int find_free_name(void *context)
{
    enum { MOST_NAMES = 100000 }; /* someone may have locked the whole folder */
    hwt_region_process *process = context;
    hwt_own_file *file = &process->own_file;
    for (; file->serial < MOST_NAMES; file->serial++) {
        name_candidate(file, process->output_path);
        if (!is_from_this_process(process->output_path, file->serial > 0) &&
            claim_name(file, process->output_path))
            break;
    }
    hwt_note_own_file(process);
    return 0;
}

void hwt_note_own_file(hwt_region_process *process)
{
    if (process->own_file.is_shared_name)
        process->own_file.written_at = hwt_os_written_at(process->output_path);
}

int hwt_choose_own_file(hwt_region_process *process, hwtally_error *err)
{
    hwt_own_file *file = &process->own_file;
    char *path = process->output_path;
    int code = hwt_expand_file_name(file->wanted, process->setup->json_path, err);
    if (code)
        return code;
    /* The program may change its folder before it exits. */
    hwt_make_absolute(file->wanted);
    if (strlen(file->wanted) + sizeof ".4294967295-100000" > HWT_PATH_SIZE)
        return hwt_fail(err, HWTALLY_ERR_LIMIT, "choose a shorter one",
                        "the path '%.60s...' is too long", file->wanted);
    hwt_copy(path, HWT_PATH_SIZE, file->wanted);
    int fd = hwt_output_descriptor(path);
    file->stream = hwt_os_file_of(fd);
    file->is_shared_name = fd < 0 && strcmp(path, "/dev/null") != 0;
    file->serial = process->forked_from && !strstr(process->setup->json_path, "%p");
    if (file->is_shared_name)
        hwt_os_as_invoker(find_free_name, process);
    code = hwt_output_check(path, err);
    return code && err->system_error == EMFILE ? HWTALLY_OK : code;
}

static bool stream_has_changed(const hwt_os_file *stream)
{
    return stream->is_open && (stream->fd == STDERR_FILENO ? hwt_original_stderr() != stream->fd
                                                           : !hwt_os_file_is_intact(stream));
}

int hwt_save_own_file(hwt_region_process *process, const hwt_results *results, hwtally_error *err)
{
    hwt_own_file *file = &process->own_file;
    if (stream_has_changed(&file->stream))
        return hwt_fail(err, HWTALLY_ERR_SYSTEM, "name a file in " HWT_JSON_VARIABLE,
                        "the regions were not saved: the program has closed or replaced "
                        "descriptor %d",
                        file->stream.fd);
    /* The program may have closed the lock's descriptor, and so let another take the name. */
    uint64_t written_at = file->is_shared_name ? hwt_os_written_at(process->output_path) : 0;
    if (written_at && written_at != file->written_at) {
        file->serial++;
        hwt_os_as_invoker(find_free_name, process);
    }
    int code = hwt_results_save(results, process->output_path, err);
    if (code && err->system_error == EMFILE) {
        hwt_os_file_close(&file->claim);
        code = hwt_results_save(results, process->output_path, err);
    }
    if (!code)
        hwt_note_own_file(process);
    return code;
}
