"""Running under sudo, and set-uid programs."""

import calendar
import grp
import json
import os
import pathlib
import pwd
import re
import resource
import shutil
import struct
import subprocess
import tempfile
import time

import pytest

import host
import support
from host import NOBODY, shell
from identity import DESCRIBE, ROOTS_GROUP, SUDO, expect_no_privileges
from saving import AT_EXIT, LIBRARY_WAYS, SAMPLING, SAVER, WAYS, mishap, save_fixture  # noqa: F401

pytestmark = host.needs_root

SECRET = "only root may have this\n"


@pytest.fixture
def sudo(public_folder):
    return support.Command([support.HWTALLY], SUDO)


@pytest.fixture
def private(public_folder):
    """A file of root's, in a folder that only root may write."""
    path = public_folder / "roots" / "secret"
    path.parent.mkdir(0o755)
    path.write_text(SECRET)
    path.chmod(0o600)
    return path


def owner_of(path):
    return os.stat(path).st_uid


@pytest.mark.parametrize("option", [[], ["--append"], ["-I", "1s"]])
def test_the_command_and_the_files_are_the_invokers(sudo, option):
    command = ["sh", "-c", "id -u; id -ru; id -G"]
    run = sudo("stat", "-o", "table", *option, "--json", "saved.json", *command)
    user, real_user, *groups = map(int, run.stdout.split())
    assert (user, real_user, groups[0]) == (NOBODY,) * 3 and 0 not in groups
    assert owner_of("table") == owner_of("saved.json") == NOBODY


def test_root_may_have_more_groups_than_it_can_set(sudo):
    run = sudo("stat", "--json", "saved.json", "id", "-G", env=mishap(MANY_GROUPS=1))
    assert run.stdout.split() == [str(NOBODY)] and owner_of("saved.json") == NOBODY


def test_standard_input_is_read_though_the_pipe_is_roots(sudo):
    saved = sudo("stat", "-e", "faults", "--json", "-", "true").stdout
    with sudo.start("report", "-", stdin=subprocess.PIPE) as report:
        assert "faults" in report.communicate(saved, timeout=240)[0] and report.returncode == 0


@pytest.mark.parametrize("arguments", [["list"], ["doctor"], ["plan", "-e", "faults"]])
def test_other_commands_files_are_the_invokers_too(sudo, arguments):
    sudo(*arguments, "--json", "saved.json")
    assert owner_of("saved.json") == NOBODY


def test_the_command_gets_the_invokers_home_and_name(sudo):
    accounts = [entry for entry in pwd.getpwall() if entry.pw_uid == NOBODY]
    if not accounts:
        pytest.skip(f"needs an account with the id {NOBODY}")
    run = sudo("stat", *shell("echo $HOME $USER $LOGNAME"), env={"HOME": "/root", "USER": "root"})
    assert run.stdout.split() == [accounts[0].pw_dir, accounts[0].pw_name, accounts[0].pw_name]


def test_dropping_root_adds_nothing_to_the_counts(sudo):
    arguments = ["--strict", "-r", 5, "-e", "page-faults", "./workload", "touch=1000"]
    as_root = host.value_of(sudo.stat("--keep-root", *arguments))
    os.remove("stat.json")
    assert host.value_of(sudo.stat(*arguments)) == host.near(as_root)


@host.needs_linux
@host.needs(not support.IS_SANITIZED, "a build that leaves the limit on core dumps alone")
@host.needs(resource.getrlimit(resource.RLIMIT_CORE)[1] != 0, "core dumps to be allowed")
def test_root_dumps_no_core_though_the_command_may(sudo):
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    options = {
        "stdin": subprocess.PIPE,
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)),
    }
    with sudo.start("stat", "sh", "-c", "ulimit -c; read line", **options) as process:
        commands_limit = process.stdout.readline()
        limits = pathlib.Path(f"/proc/{process.pid}/limits").read_text()
        process.communicate("\n", timeout=240)
    assert re.search(r"core file size +0 ", limits) and commands_limit not in ("", "0\n")


def test_keep_root_opts_out(sudo):
    assert sudo("stat", "--keep-root", "-o", "table", "id", "-u").stdout == "0\n"
    assert owner_of("table") == 0


@pytest.mark.parametrize("option", [["--json"], ["-o"], ["--append", "-o"], ["-I", "1s", "-o"]])
@pytest.mark.parametrize("target", ["secret", "new"])
def test_a_link_does_not_make_root_write(sudo, private, option, target):
    os.symlink(private.parent / target, "link")
    assert "cannot write link" in sudo.refuses("stat", *option, "link", "true")
    assert private.read_text() == SECRET and os.listdir(private.parent) == ["secret"]


@pytest.mark.parametrize("option", [["--json"], ["-o"], ["--append", "-o"]])
def test_nor_does_a_link_that_appears_during_the_run(sudo, private, option):
    assert "cannot write link" in sudo.refuses("stat", *option, "link", "ln", "-s", private, "link")
    assert private.read_text() == SECRET and os.listdir(private.parent) == ["secret"]


@pytest.mark.parametrize("arguments", [["stat", "-e", "@{}", "true"], ["list", "--db", "{}"]])
def test_root_does_not_read_for_the_invoker(sudo, private, arguments):
    message = sudo.refuses(*(word.format(private) for word in arguments))
    assert "Permission denied" in message and SECRET.strip() not in message


def test_a_program_that_only_root_may_run_points_to_keep_root(sudo):
    os.chmod("workload", 0o700)
    assert "--keep-root" in sudo.refuses("stat", "./workload", status=126)


@pytest.mark.parametrize("value", ["", "-1", "12x", "4294967295"])
def test_a_bad_user_id_does_not_leave_the_command_as_root(sudo, value):
    assert "SUDO_UID" in sudo.refuses("stat", "touch", "ran", env={"SUDO_UID": value})
    assert not os.path.exists("ran")


@pytest.mark.parametrize("value", ["", "staff", "4294967296"])
def test_nor_does_a_bad_group_id(sudo, value):
    assert "SUDO_GID" in sudo.refuses("stat", "touch", "ran", env={"SUDO_GID": value})
    assert not os.path.exists("ran")


TWICE = ["compare", "-r", 2, "-e", "wall-time"]


@host.needs_linux
@pytest.mark.parametrize(
    "arguments",
    [
        ["stat", "sh", "-c", DESCRIBE],
        ["stat", "--regions", "-I", "1s", "-o", "table", "sh", "-c", DESCRIBE],
        pytest.param([*SAMPLING.split(), "sh", "-c", DESCRIBE], marks=host.needs_perf_event),
        [*TWICE, "--shell", DESCRIBE, "true"],
        *(
            [*TWICE, f"--{name}", DESCRIBE, "true", "true"]
            for name in ("setup", "prepare", "cleanup")
        ),
    ],
    ids=["stat", "regions", "record", "shell", "setup", "prepare", "cleanup"],
)
def test_nothing_of_roots_reaches_a_program(sudo, private, arguments):
    with private.open() as held:
        sudo(*arguments, pass_fds=[held.fileno()], extra_groups=[0, ROOTS_GROUP])
    expect_no_privileges()


@host.needs_linux
def test_nor_a_valgrind_that_path_names(sudo, private, public_folder):
    pathlib.Path("valgrind").write_text(f"#!/bin/sh\n{DESCRIBE}\n")
    os.chmod("valgrind", 0o755)
    path = {"PATH": f"{public_folder}:{os.environ['PATH']}"}
    with private.open() as held:
        options = {"pass_fds": [held.fileno()], "extra_groups": [ROOTS_GROUP], "status": None}
        sudo("stat", "--simulate", "--simulator", "callgrind", "true", env=path, **options)
    expect_no_privileges()


def member_of_a_group():
    """The ids of an account, and of a group that it is in besides its own."""
    for group in grp.getgrall():
        for entry in pwd.getpwall():
            if entry.pw_name in group.gr_mem and entry.pw_uid and entry.pw_gid != group.gr_gid:
                return entry.pw_uid, entry.pw_gid, group.gr_gid
    pytest.skip("needs an account with a second group")


@host.needs_linux
def test_an_invoker_with_no_account_has_one_group(sudo):
    ids = {"SUDO_UID": "54321", "SUDO_GID": "54320"}
    sudo("stat", "sh", "-c", DESCRIBE, env=ids, extra_groups=[ROOTS_GROUP])
    expect_no_privileges(54321, 54320)


@pytest.mark.parametrize("way", [WAYS[0], LIBRARY_WAYS[0]])
def test_the_invokers_other_groups_count(save, private, way):
    user, group, other = member_of_a_group()
    os.chown(private.parent, 0, other)
    private.parent.chmod(0o770)
    save(way, private.with_name("new"), env={"SUDO_UID": str(user), "SUDO_GID": str(group)})
    assert owner_of(private.with_name("new")) == user


@pytest.mark.parametrize("way", WAYS)
def test_no_way_of_saving_writes_as_root(save, private, way):
    """Neither root's user nor its groups may help."""
    for path, mode in ((private, 0o660), (private.parent, 0o775)):
        os.chown(path, 0, ROOTS_GROUP)
        path.chmod(mode)
    os.symlink(private, "link")
    message = save.fails(way, "link", env=SUDO, group=ROOTS_GROUP, extra_groups=[ROOTS_GROUP])
    assert "Permission denied" in message
    assert private.read_text() == SECRET and os.listdir(private.parent) == ["secret"]


@pytest.mark.parametrize("way", LIBRARY_WAYS)
def test_the_library_saves_as_the_invoker_and_is_root_again(save, private, way):
    save(way, "new", env=SUDO, extra_groups=[ROOTS_GROUP])
    assert (owner_of("new"), os.stat("new").st_gid) == (NOBODY, NOBODY)
    assert support.load_results("new")["measurements"]
    assert "unset SUDO_UID" in save.fails(way, private.with_name("new"), env=SUDO)
    assert "do not name a user" in save.fails(way, "other", env={**SUDO, "SUDO_UID": "12x"})
    assert os.listdir(private.parent) == ["secret"] and not os.path.exists("other")


@pytest.mark.parametrize("way", LIBRARY_WAYS)
def test_the_library_does_not_write_to_a_descriptor_that_root_opened(save, private, way):
    with private.open("a") as held:
        name = f"/dev/fd/{held.fileno()}"
        os.symlink(name, "link")
        for path in (name, "link"):
            save.fails(way, path, env=SUDO, pass_fds=[held.fileno()])
    assert private.read_text() == SECRET


def test_the_collectors_variable_does_not_make_root_write(save, private):
    private.parent.chmod(0o700)
    with tempfile.TemporaryDirectory(prefix="hwtally-", dir="/tmp") as roots:
        link = pathlib.Path(roots + "-link")
        link.symlink_to(private.parent)
        try:
            for folder in (private.parent, link, f"{roots}/../..{private.parent}"):
                variables = {**SUDO, "HWTALLY_COLLECTOR": str(folder)}
                assert "cannot hand its results" in save.fails(AT_EXIT, "", env=variables)
        finally:
            link.unlink()
    assert os.listdir(private.parent) == ["secret"]


@pytest.mark.parametrize("options", [[], ["--keep-root"]])
def test_regions_reach_hwtally_whoever_the_command_is(sudo, options):
    os.chmod(shutil.copy(SAVER, "saver"), 0o755)
    run = sudo("stat", *options, "--regions", "--json", "-", "./saver", "exit")
    assert json.loads(run.stdout)["measurements"][1]["name"] == "part"


@pytest.mark.parametrize("options, mode", [([], "drwx------"), (["--keep-root"], "drwxrwxrwt")])
def test_the_second_folder_is_open_to_others_only_for_root(sudo, options, mode):
    script = 'ls -ld "$HWTALLY_COLLECTOR_SHARED"'
    assert sudo("stat", *options, "--regions", "sh", "-c", script).stdout[:10] == mode


def test_keep_root_leaves_the_commands_environment_alone(sudo):
    assert sudo("stat", "--keep-root", "printenv", "SUDO_UID").stdout == f"{NOBODY}\n"


def test_the_folder_for_regions_is_the_invokers_and_ignores_tmpdir(sudo, private):
    script = 'echo "$HWTALLY_COLLECTOR"; ls -ldn "$HWTALLY_COLLECTOR"'
    run = sudo("stat", "--regions", "sh", "-c", script, env={"TMPDIR": str(private.parent)})
    folder, mode, _, owner = run.stdout.split()[:4]
    assert (os.path.dirname(folder), mode[:10], owner) == ("/tmp", "drwx------", str(NOBODY))
    assert not os.path.lexists(folder)


def test_a_link_in_place_of_that_folder_does_not_make_root_delete(sudo, private):
    script = 'f=$HWTALLY_COLLECTOR; rmdir "$f" && ln -s "$0" "$f" && echo "$f"'
    os.unlink(sudo("stat", "--regions", "sh", "-c", script, private.parent).stdout.strip())
    assert private.read_text() == SECRET


@pytest.mark.parametrize(
    "arguments",
    [
        ["report", "link"],
        ["diff", "link", "link"],
        ["plan", "-e", "@link"],
        ["plan", "--db", "link", "-e", "cycles"],
        [*TWICE, "--input", "link", "--show-output", "cat", "cat"],
    ],
)
def test_a_link_does_not_make_root_read(sudo, private, arguments):
    os.symlink(private, "link")
    assert "Permission denied" in sudo.refuses(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ["list", "--db", "file"],
        ["plan", "--db", "file", "-e", "cycles"],
        [*TWICE, "--input", "file", "--show-output", "cat", "cat"],
    ],
)
def test_nor_does_one_that_replaces_a_file_after_its_check(sudo, private, arguments):
    pathlib.Path("file").touch()
    os.symlink(private, "file.new")
    assert "Permission denied" in sudo.refuses(*arguments, env=mishap(SWAP="file"))
    assert os.path.islink("file")


def test_path_is_searched_with_the_invokers_rights(sudo, private):
    shutil.copy("workload", private.with_name("hidden"))
    private.parent.chmod(0o700)
    assert "not found" in sudo.refuses(
        "stat", "hidden", env={"PATH": str(private.parent)}, status=127
    )


def test_root_does_not_read_the_time_zone_for_the_invoker(sudo, private):
    """The file is a zone of version 1 with one kind of time, twelve hours ahead."""
    zone = b"TZif" + bytes(16) + struct.pack(">6IiBB", 0, 0, 0, 0, 1, 4, 12 * 3600, 0, 0) + b"XXX\0"
    private.write_bytes(zone)

    def hours_ahead(*options):
        sudo("stat", *options, "-x,", "-o", "table", "true", env={"TZ": f":{private}"})
        started = pathlib.Path("table").read_text().splitlines()[0]
        shown = calendar.timegm(time.strptime(started, "# started on %a %b %d %H:%M:%S %Y"))
        return round((shown - os.stat("table").st_mtime) / 3600)

    assert (hours_ahead(), hours_ahead("--keep-root")) == (0, 12)


@pytest.fixture
def prog(public_folder):
    """The program that record is tested on, with its source and its debug file beside it."""
    if not (shutil.which("cc") and shutil.which("objcopy")):
        pytest.skip("needs cc and objcopy")
    shutil.copy(support.PROJECT / "tests/cli/programs/profiled.c", "prog.c")
    for command in (
        "cc -g -pthread prog.c -o prog -ldl",
        "objcopy --only-keep-debug prog prog.debug",
        "objcopy -S --add-gnu-debuglink=prog.debug prog",
        "chmod a+rx prog prog.debug",
    ):
        subprocess.run(command.split(), check=True)


@host.needs_perf_event
def test_root_reads_no_source_or_debug_file_for_the_invoker(sudo, public_folder, prog):
    def shown(*options):
        servers = {"DEBUGINFOD_URLS": f"file://{public_folder}", "DEBUGINFOD_CACHE_PATH": "cache"}
        arguments = [*options, "--lines", "--top", 1, "./prog", "fork"]
        return sudo(*SAMPLING.split(), *arguments, env=servers).stderr

    os.chmod("prog.c", 0o600)
    as_root, as_invoker = shown("--keep-root"), shown()
    line = int(re.search(r"prog\.c:(\d+)", as_invoker)[1])
    source = pathlib.Path("prog.c").read_text().splitlines()[line - 1].strip()
    assert source in as_root and source not in as_invoker
    os.chmod("prog.debug", 0o600)
    assert "prog.c" not in shown() and not os.path.exists("cache")


@host.needs_perf_event
def test_nor_a_jits_map(sudo, prog):
    def is_named(change, *options):
        script = f"./prog jit & map=/tmp/perf-$!.map; wait; echo $map; {change}"
        run = sudo(*SAMPLING.split(), *options, "sh", "-c", script)
        os.unlink(run.stdout.strip())
        return "made up" in run.stderr

    assert is_named(":") and not is_named("chmod 0 $map")
    assert not is_named('mv $map moved; ln -s "$PWD/moved" $map', "--keep-root")


@host.needs_linux
def test_optional_libraries_come_only_from_the_systems_folders(sudo, public_folder):
    """The loader says which files it tries."""
    variables = {"LD_LIBRARY_PATH": str(public_folder), "LD_DEBUG": "libs"}
    runs = [["list"], *([[*SAMPLING.split(), "true"]] if host.HAS_PERF_EVENT else [])]
    tried = "".join(sudo(*arguments, env=variables).stderr for arguments in runs)
    assert f"{public_folder}/libc.so" in tried
    assert f"{public_folder}/libpfm" not in tried and f"{public_folder}/libdw" not in tried


def test_an_ordinary_user_ignores_the_variables(unprivileged):
    run = unprivileged("stat", "id", "-u", env={"SUDO_UID": "1", "SUDO_GID": "1"})
    assert run.stdout == f"{NOBODY}\n"


@pytest.fixture
def make_set_uid(public_folder):
    """Makes a program set-uid to a user who has no rights and no account."""
    stranger = 54321

    def make(path):
        os.chown(path, stranger, stranger)
        os.chmod(path, 0o4755)

    make(shutil.copy(shutil.which("id"), "id"))
    if subprocess.check_output(["./id", "-u"], text=True) != f"{stranger}\n":
        pytest.skip("set-uid has no effect here")
    return make


@host.needs_perf_event
def test_a_set_uid_command_is_unavailable_and_never_zero(hwtally, make_set_uid):
    make_set_uid("workload")
    arguments = ["-I", 5, "-e", "page-faults,peak-rss", "./workload", "touch=1000", "sleeps=30"]
    measurement = hwtally.stat(*arguments)
    faults = measurement["events"]["page-faults"]
    assert faults["value"] is None and "set-uid" in faults["reason"]
    assert host.value_of(measurement, "peak-rss") > 0
    assert {interval["events"][0]["value"] for interval in measurement["intervals"]} == {None}


@host.needs_perf_event
def test_so_is_one_with_capabilities(sudo, make_set_uid):
    revision_2, wake_alarm = 0x02000000, 1 << 35
    try:
        capabilities = struct.pack("<5I", revision_2, 0, 0, wake_alarm >> 32, 0)
        os.setxattr("workload", "security.capability", capabilities)
    except OSError:
        pytest.skip("files cannot have capabilities here")
    assert host.value_of(sudo.stat("-e", "page-faults", "./workload", "touch=1000")) is None


@host.needs_perf_event
def test_so_is_one_that_cannot_be_read(sudo):
    os.chmod("workload", 0o711)
    assert host.value_of(sudo.stat("-e", "page-faults", "./workload", "touch=1000")) is None


@host.needs_perf_event
def test_a_script_is_counted_since_its_set_uid_bit_does_nothing(hwtally, make_set_uid):
    pathlib.Path("script").write_text("#!/bin/sh\nexec ./workload touch=1000\n")
    make_set_uid("script")
    assert host.value_of(hwtally.stat("--strict", "-e", "page-faults", "./script")) >= 1000


@host.needs_perf_event
@pytest.mark.parametrize("steps", ["burn=200", "touch=5000 " * 30], ids=["user", "kernel"])
def test_a_busy_set_uid_descendant_makes_counts_partial(hwtally, make_set_uid, steps):
    make_set_uid("workload")
    measurement = hwtally.stat("-e", "page-faults", *shell(f"./workload {steps}; :"))
    assert measurement["events"]["page-faults"]["status"] == "partial"


@host.needs(not support.IS_SANITIZED, "a build with no leak check, which set-uid breaks")
def test_hwtally_itself_refuses_to_be_set_uid(make_set_uid):
    make_set_uid("hwtally")
    assert "chmod -s" in support.Command(["./hwtally"]).refuses("stat", "touch", "ran")
    assert not pathlib.Path("ran").exists()


def test_the_commands_output_is_the_invokers(sudo, private):
    sudo(*TWICE, "--stdout", "pipe", "--shell", "echo > /dev/stdout", "true")
    sudo(*TWICE, "--stdout", "out", "true", "true")
    assert os.stat("out").st_uid != 0
    os.symlink(private, "link")
    assert "Permission denied" in sudo.refuses(*TWICE, "--stdout", "link", "true", "true")
    assert private.read_text() == SECRET


@pytest.mark.parametrize("channel", ["fifo:roots", "fifo:mine,roots"])
def test_a_control_fifo_is_opened_as_the_invoker(sudo, channel):
    os.mkfifo("roots", 0o600)
    os.mkfifo("mine")
    os.chmod("mine", 0o666)
    refusal = sudo.refuses("stat", "--control", channel, "true")
    assert "'roots'" in refusal and "Permission denied" in refusal
    sudo("stat", "--keep-root", "--control", channel, "true")
