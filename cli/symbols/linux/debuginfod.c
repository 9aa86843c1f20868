#include "symbols/linux/debuginfod.h"

#include "base/text.h"
#include "os/system_library.h"
#include "profile/names.h"
#include "support/invoker.h"
#include "symbols/naming_progress.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The client's interface has been stable since elfutils 0.178, so its header is not needed. */
static struct {
    void *(*begin)(void);
    void (*end)(void *client);
    void (*set_progressfn)(void *client, int (*callback)(void *, long, long));
    int (*find_debuginfo)(void *client, const unsigned char *id, int size, char **path);
    const char *unannounced; /* the module, until the user has been told of the request */
    bool has_given_up;
} servers;

/* The client writes where the environment says. --keep-root removes only SUDO_UID. */
static bool is_wanted(void)
{
    bool is_under_sudo = invoker_get() || (geteuid() == 0 && getenv("SUDO_GID"));
    const char *urls = getenv("DEBUGINFOD_URLS");
    return urls && urls[strspn(urls, " ")] && !is_under_sudo;
}

static bool load_client(void)
{
    void *library = hwt_os_load_system_library("libdebuginfod.so.1");
    return hwt_os_bind(library, "debuginfod_begin", &servers.begin) &&
           hwt_os_bind(library, "debuginfod_end", &servers.end) &&
           hwt_os_bind(library, "debuginfod_set_progressfn", &servers.set_progressfn) &&
           hwt_os_bind(library, "debuginfod_find_debuginfo", &servers.find_debuginfo);
}

/* The client calls this at least once a second while it waits, and not for a file in its cache. */
static int note_progress(void *client, long done, long total)
{
    (void)client, (void)done, (void)total;
    if (servers.unannounced) {
        char name[256];
        hwt_printable(name, sizeof name, base_name(servers.unannounced));
        naming_hide_bar();
        fprintf(stderr, "Downloading debug information for %s (Ctrl-C skips downloads)\n", name);
        fflush(stderr);
        servers.unannounced = NULL;
    }
    return naming_is_asked_to_stop();
}

static void give_up(const download *d, const char *warning)
{
    servers.has_given_up = true;
    hwt_strings_add_once(d->arena, d->warnings, warning);
}

int debuginfod_open(const download *d, const unsigned char *id, size_t id_size, char **path)
{
    if (servers.has_given_up || !is_wanted())
        return -1;
    void *client = load_client() ? servers.begin() : NULL;
    if (!client) {
        give_up(d, "DEBUGINFOD_URLS is set, but nothing can be downloaded without its client: "
                   "install libdebuginfod1 on Debian, or elfutils-debuginfod-client on Fedora");
        return -1;
    }
    servers.unannounced = d->module;
    servers.set_progressfn(client, note_progress);
    int fd = servers.find_debuginfo(client, id, (int)id_size, path);
    servers.end(client);
    if (naming_is_asked_to_stop()) {
        naming_forget_request();
        give_up(d,
                "downloads of debug information were stopped, so names and lines may be missing");
    } else if (fd < 0 && fd != -ENOENT) {
        char text[512];
        hwt_format(text, sizeof text,
                   "debug information for %.255s could not be downloaded (%s), and no more was "
                   "asked for; check DEBUGINFOD_URLS, or unset it",
                   base_name(d->module), strerror(-fd));
        give_up(d, text);
    }
    return fd < 0 ? -1 : fd;
}
