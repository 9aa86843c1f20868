/* Acting as another user on one thread, and what a child forked meanwhile can do. */
#include "events/platform.h"
#include "process/privileges.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef ON_XNU_MODEL
#include <xnu_model.h>
#endif

enum { USER = 54321, GROUP = 54320, OTHER_GROUP = 54319 };

static const hwt_os_user stranger = {
    .user = USER, .group = GROUP, .group_count = 2, .groups = {GROUP, OTHER_GROUP}};

static char secret[32];

static bool can_read_secret(void)
{
    int fd = open(secret, O_RDONLY);
    return fd >= 0 && close(fd) == 0;
}

static int make_secret(void **state)
{
    (void)state;
#ifdef ON_XNU_MODEL
    xnu_boot("m1");
#endif
    snprintf(secret, sizeof secret, "/tmp/test-user-XXXXXX");
    return close(mkstemp(secret));
}

static int remove_secret(void **state)
{
    (void)state;
    return unlink(secret);
}

static void *read_when_told(void *ends)
{
    char byte;
    return read(*(int *)ends, &byte, 1) == 1 && can_read_secret() ? secret : NULL;
}

TEST(only_the_calling_thread_changes_user)
{
    if (geteuid() != 0)
        skip();
    int ends[2];
    pthread_t other;
    void *others_result = NULL;
    hwt_os_root_state root;
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(pthread_create(&other, NULL, read_when_told, ends), 0);

    int error = hwt_os_thread_become(&stranger, &root);
    bool could_read = can_read_secret();
    if (write(ends[1], "", 1) == 1)
        pthread_join(other, &others_result);
    assert_int_equal(hwt_os_thread_revert(&root), 0);

    assert_int_equal(error, 0);
    assert_false(could_read);
    assert_non_null(others_result);
    assert_true(can_read_secret());
}

static int give_up_root(void *unused)
{
    (void)unused;
    if (can_read_secret())
        return 1;
    if (identity_assume(&stranger))
        return 2;
#ifndef __APPLE__ /* where getgroups asks the directory, which does not know this user */
    gid_t groups[HWT_MAX_GROUPS];
    if (getgroups(HWT_MAX_GROUPS, groups) != 2 || groups[0] + groups[1] != GROUP + OTHER_GROUP)
        return 3;
#endif
    return getuid() == USER && seteuid(0) != 0 && !can_read_secret() ? 0 : 4;
}

TEST(a_child_forked_meanwhile_is_that_user_and_can_give_up_root)
{
    if (geteuid() != 0)
        skip();
    hwt_os_root_state root;
    int status = hwt_os_thread_become(&stranger, &root) ? -1 : in_child(give_up_root, NULL);
    assert_int_equal(hwt_os_thread_revert(&root), 0);
    assert_int_equal(status, 0);
}

TEST(only_the_command_reads_a_database_as_the_invoker)
{
    if (geteuid() != 0)
        skip();
    hwtally_catalog *catalog;
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.database_path = secret;
    setenv("SUDO_UID", "54321", 1);
    setenv("SUDO_GID", "54320", 1);
    assert_fails(hwtally_catalog_open(&catalog, &options, &err), HWTALLY_ERR_DATABASE, "is empty");
    options.flags = HWT_DATABASE_AS_INVOKER;
    assert_fails(hwtally_catalog_open(&catalog, &options, &err), HWTALLY_ERR_DATABASE, "be read");
    assert_int_equal(err.system_error, EACCES);
    unsetenv("SUDO_UID");
    assert_fails(hwtally_catalog_open(&catalog, &options, &err), HWTALLY_ERR_DATABASE, "is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_command_reads_a_database_as_the_invoker),
        cmocka_unit_test(only_the_calling_thread_changes_user),
        cmocka_unit_test(a_child_forked_meanwhile_is_that_user_and_can_give_up_root),
    };
    return cmocka_run_group_tests(tests, make_secret, remove_secret);
}
