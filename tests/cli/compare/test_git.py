"""compare --git: what each side's copy holds, the refusals, and what is left afterwards."""

import os
import pathlib
import re
import shlex
import shutil
import signal
import subprocess

import pytest

import host
import support
from identity import DESCRIBE, SUDO, expect_no_privileges
from repositories import commit, every_file, needs_git, scratch_fixture, sh, write  # noqa: F401

pytestmark = needs_git

ONCE = ("-r", 1, "--warmup", 0, "-e", "wall-time")
SIDE = "side=${PWD#*/hwtally-??????/}; side=${side%%/*}; "
KEEP_COPY = SIDE + 'cp -RPp "$(git rev-parse --show-toplevel)" "$OUT/$side"'


def files_in(folder):
    return {
        str(path.relative_to(folder)): (
            f"-> {os.readlink(path)}" if path.is_symlink() else path.read_text()
        )
        for path in folder.rglob("*")
        if ".git" not in path.parts and path.name != ".gitmodules"
        if path.is_symlink() or path.is_file()
    }


def copies(hwtally, revision="HEAD", **options):
    """The files that each side's build saw. hwtally must change nothing in the project."""
    out = pathlib.Path(os.environ["OUT"])
    before = every_file()
    hwtally("compare", *ONCE, "--git", revision, "--build", KEEP_COPY, "true", **options)
    assert every_file() == before
    return files_in(out / "old"), files_in(out / "new")


def refusal(hwtally, revision, *more, **options):
    return hwtally.refuses("compare", *ONCE, f"--git={revision}", *more, "true", **options)


def follow_remedy(message):
    sh(re.search("fix: .*?`(git .*?)`", message)[1])


def test_each_kind_of_change(hwtally, scratch):
    names = "same staged unstaged both deleted removed script folder/file was_file".split()
    old = {**dict.fromkeys(names, "old"), ".gitignore": "*.o\n"}
    os.symlink("same", "link")
    commit(old)
    sh(
        """printf stashed >same; git stash -q
        printf new >staged; printf half >both; printf new >added; printf new >forced.o
        git add -f staged both added forced.o; git rm -q removed
        printf new >unstaged; printf new >both; printf new >untracked; printf new >ignored.o
        rm -r deleted link folder was_file; ln -s nowhere link; ln -s .. folder; chmod +x script
        mkdir was_file; printf new >was_file/inner; mkfifo pipe; touch -t 200001010000 same"""
    )
    new = "staged unstaged both added forced.o untracked was_file/inner".split()
    assert copies(hwtally) == (
        {**old, "link": "-> same"},
        {name: old[name] for name in ("same", "script", ".gitignore")}
        | dict.fromkeys(new, "new")
        | {"link": "-> nowhere", "folder": "-> .."},
    )
    runnable = [os.access(scratch / side / "script", os.X_OK) for side in ("old", "new")]
    assert runnable == [False, True]


def test_a_conflict_is_copied_as_it_stands(hwtally):
    commit({"file": "first"})
    sh("git checkout -qb other; echo a >file; git commit -qam a; git checkout -q main")
    sh("echo b >file; git commit -qam b; git merge other || :")
    assert "<<<<<<<" in copies(hwtally)[1]["file"]


@pytest.mark.parametrize("name", ["-a 'b' \"c\" $(d) `e` \\f *é%s", "two\nlines"])
def test_odd_names(hwtally, scratch, monkeypatch, name):
    top = scratch / name
    commit({f"{name}/{name}": "old"}, top)
    write({f"{name}/{name}": "new", f"{name}2": "new"}, top)
    monkeypatch.chdir(top / name)
    assert copies(hwtally) == (
        {f"{name}/{name}": "old"},
        {f"{name}/{name}": "new", f"{name}2": "new"},
    )


def test_everything_runs_in_the_same_subfolder_of_equally_long_paths(hwtally, scratch, monkeypatch):
    commit({"a/b/version": "old"})
    write({"a/b/version": "new", "a/b/input": "given"})
    monkeypatch.chdir("a/b")
    steps = ["build", "setup", "prepare", "cleanup"]
    options = [f'--{step}=echo "{step} $(cat version)" >>"$OUT/log"' for step in steps]
    command = """sh -c 'echo "run $(cat version -)" >>"$OUT/log"; pwd -P >>"$OUT/paths"'"""
    hwtally("compare", *ONCE, "--git", "HEAD", *options, "--input", "input", command)
    expected = [f"{step} {side}" for step in steps for side in ("old", "new")]
    logged = (scratch / "log").read_text().splitlines()
    assert sorted(logged) == sorted([*expected, "run oldgiven", "run newgiven"])
    one, other = (scratch / "paths").read_text().splitlines()
    assert one != other and len(one) == len(other) and one.endswith("/my project/a/b")


def test_an_ignored_folder_is_made_empty(hwtally, monkeypatch):
    commit({".gitignore": "build\n", "source": ""})
    write({"build/stale": ""})
    monkeypatch.chdir("build")
    hwtally("compare", *ONCE, "--git", "HEAD", "--build", "test ! -e stale -a -e ../source", "true")
    assert "git has no files in build/" in refusal(hwtally, "HEAD", "--build", "false")


@host.needs(shutil.which("make"), "make")
def test_what_an_earlier_build_left_is_made_again(hwtally):
    commit({"Makefile": "made: source\n\tcp source made\n", "source": "fresh"})
    write({"made": "stale"})
    hwtally("compare", *ONCE, "--git", "HEAD", "--build", "make", "grep fresh made")


def test_a_build_can_use_git_without_reaching_the_project(hwtally, scratch):
    commit({"file": "old"})
    sh("git tag -am first v1; echo new >file")
    build = 'git describe --dirty >>"$OUT/log"; git tag made; git commit -qam x --allow-empty'
    hwtally("compare", *ONCE, "--git", "v1", "--build", build, "true")
    assert sorted((scratch / "log").read_text().split()) == ["v1", "v1-dirty"]
    assert sh("git tag; git rev-list --all --count").split() == ["v1", "1"]


def test_a_linked_working_tree(hwtally, monkeypatch):
    commit({"file": "old"})
    sh("git worktree add -q ../linked; printf new >../linked/file")
    main, before = os.getcwd(), every_file(os.getcwd())
    monkeypatch.chdir("../linked")
    assert copies(hwtally, "main") == ({"file": "old"}, {"file": "new"})
    assert every_file(main) == before


def test_the_temporary_folder_may_be_in_the_project(hwtally):
    commit({"file": "old"})
    options = ("--git", "HEAD", "--build", 'test "$(ls)" = file')
    hwtally("compare", *ONCE, *options, "true", env={"TMPDIR": "."})
    assert sorted(os.listdir()) == [".git", "file"]


@pytest.fixture
def nested(scratch):
    """A project with the submodule lib, which has the submodule inner."""
    for name in ("inner", "lib"):
        commit({"file": "old"}, scratch / name)
    sh("git submodule -q add ../inner; git commit -qm inner", scratch / "lib")
    sh("git init -q; git submodule -q add ../lib 'a lib'; git commit -qm lib")
    sh("git submodule -q update --init --recursive")
    return {"a lib/file": "old", "a lib/inner/file": "old"}


def test_changed_submodules_need_no_remote(hwtally, scratch, nested):
    sh("rm -rf lib inner", scratch)
    commit({"file": "committed"}, "a lib")
    write({"a lib/inner/file": "edited", "a lib/inner/more": "untracked"})
    new = {"a lib/file": "committed", "a lib/inner/file": "edited", "a lib/inner/more": "untracked"}
    assert copies(hwtally) == (nested, new)


@pytest.mark.parametrize("change", ["git rm -q 'a lib'", "git mv 'a lib' moved"])
def test_a_submodule_that_only_the_revision_has_there(hwtally, nested, change):
    sh(change)
    assert copies(hwtally)[0] == nested


def test_a_submodule_below_a_name_with_a_backslash(hwtally, scratch, nested, monkeypatch):
    monkeypatch.chdir(pathlib.Path.cwd().rename(scratch / "one\\two"))
    assert copies(hwtally) == (nested, nested)


def test_a_submodule_that_is_not_initialised(hwtally, nested, monkeypatch):
    sh("git clone -q ../my* ../clone")
    monkeypatch.chdir("../clone")
    assert copies(hwtally) == ({}, {})
    build = ("--build", "cat 'a lib/inner/file'")
    follow_remedy(refusal(hwtally, "HEAD", *build))
    hwtally("compare", *ONCE, "--git", "HEAD", *build, "true")


def test_a_submodule_that_was_never_fetched(hwtally, nested, monkeypatch):
    sh("git rm -q 'a lib'; git commit -qm gone; git clone -q ../my* ../clone")
    monkeypatch.chdir("../clone")
    shown = hwtally("compare", *ONCE, "--git", "HEAD^", "true").stdout
    assert "a lib was never fetched" in " ".join(shown.split())


def test_a_shallow_submodule_that_lacks_its_commit(hwtally, scratch, nested, monkeypatch):
    commit({"file": "new"}, scratch / "lib")
    sh("git -C 'a lib' pull -q; git commit -qam newer")
    origin = shlex.quote(f"file://{os.getcwd()}")
    sh(f"git clone -q --recurse-submodules --shallow-submodules {origin} ../clone")
    monkeypatch.chdir("../clone")
    follow_remedy(refusal(hwtally, "HEAD^"))
    assert copies(hwtally, "HEAD^")[0] == nested


def test_no_hook_runs(hwtally, scratch):
    commit({"file": "old"})
    for name in ("post-checkout", "post-index-change", "reference-transaction", "monitor"):
        write({name: '#!/bin/sh\necho "$0" >>"$OUT/hooks ran"\n'}, scratch / "hooks")
    sh('chmod +x "$OUT"/hooks/*; git config --global core.hooksPath "$OUT/hooks"')
    sh('git config --global core.fsmonitor "$OUT/hooks/monitor"')
    copies(hwtally)
    assert not (scratch / "hooks ran").exists()
    sh("git checkout -q")
    assert (scratch / "hooks ran").exists()


@pytest.mark.parametrize("folder", [".", "../linked"])
def test_inside_a_hook(hwtally, scratch, folder):
    commit({"sub/file": "old"})
    check = 'test -z "$GIT_DIR$GIT_INDEX_FILE"'
    words = ["compare", *map(str, ONCE), "--git", "HEAD", "--build", f"{check}; {KEEP_COPY}"]
    hook = "cd sub; " + shlex.join([support.HWTALLY, *words, "--shell", check])
    write({".git/hooks/pre-commit": f"#!/bin/sh\n{hook}\n"})
    sh("chmod +x .git/hooks/pre-commit; git worktree add -q ../linked")
    sh("printf new >sub/file; git commit -qam new", folder)
    assert sh("git show HEAD:sub/file; git status --porcelain", folder) == "new"
    assert [files_in(scratch / side)["sub/file"] for side in ("old", "new")] == ["old", "new"]


def test_a_repository_that_only_variables_name(hwtally):
    commit({"file": "old"})
    sh("printf new >file; mv .git ../elsewhere")
    variables = {"GIT_DIR": "../elsewhere", "GIT_WORK_TREE": "."}
    assert copies(hwtally, env=variables) == ({"file": "old"}, {"file": "new"})


@pytest.mark.parametrize("revision", ["HEAD~2", "origin/first", "first", "origin/main^^", None])
def test_a_shallow_clone_is_told_how_to_fetch(hwtally, monkeypatch, revision):
    first = commit({"file": "old"})
    sh("git branch first; for text in a b; do printf $text >file; git commit -qam $text; done")
    sh('git clone -q --depth 1 "file://$PWD" ../clone')
    monkeypatch.chdir("../clone")
    message = refusal(hwtally, revision or first)
    assert "this shallow clone has no commit" in message
    follow_remedy(message)
    assert copies(hwtally, revision or first) == ({"file": "old"}, {"file": "b"})


def test_refusals(hwtally):
    assert "--git needs a working tree" in refusal(hwtally, "HEAD")
    assert "git, which is not on PATH" in refusal(
        hwtally, "HEAD", env={"PATH": str(path_without_git())}
    )
    sh("git init -q")
    assert "has no commits" in refusal(hwtally, "HEAD")
    commit({"file": "old"})
    for revision in ("nonsense", "HEAD~5", "HEAD:file", "HEAD..main", "^HEAD", "$(touch made)"):
        assert f"has no commit '{revision}'" in refusal(hwtally, revision)
    for revision in ("--all", "-", "--output=made"):
        assert f"'{revision}' is not a revision" in refusal(hwtally, revision)
    assert "takes one command" in refusal(hwtally, "HEAD", "false")
    assert "goes with --git" in hwtally.refuses("compare", "--build", "make", "true", "false")
    scan = ("--scan", "n=1,2", "--setup", ": {n}", "--build", "make O={n}")
    assert "cannot have {n}" in refusal(hwtally, "HEAD", *scan)
    assert "temporary folder" in refusal(hwtally, "HEAD", env={"TMPDIR": "absent"})
    assert sorted(os.listdir()) == [".git", "file"]


def path_without_git():
    folder = pathlib.Path(os.environ["OUT"], "bin")
    folder.mkdir()
    for name in ("chmod", "rm"):
        (folder / name).symlink_to(shutil.which(name))
    return folder


def test_a_bad_option_is_refused_before_any_build(hwtally):
    commit({"file": "old"})
    assert "Building" not in refusal(hwtally, "HEAD", "--build", "true", "-e", "nonsense")


@pytest.mark.parametrize("bad, side", [("old", r"main \(\w{12}\)"), ("new", "the working tree")])
def test_a_failed_build_shows_its_output(hwtally, bad, side):
    commit({"file": "old"})
    write({"file": "new"})
    build = f'v=$(cat file); echo "out-$v"; echo "err-$v" >&2; [ $v != {bad} ] || exit 3'
    message = refusal(hwtally, "main", "--build", build)
    assert re.findall(r"(?:out|err)-\w+", message) == [f"out-{bad}", f"err-{bad}"]
    assert re.search(f"the build of {side} failed: .* exited with status 3", message)


def test_a_build_that_prints_too_much(hwtally):
    commit({"file": "old"})
    # Seeking makes the output long without filling the disk.
    build = "dd if=file bs=1048576 seek=256"
    assert "more than 256 MiB" in refusal(hwtally, "HEAD", "--build", build)


def test_show_output_shows_the_builds(hwtally):
    commit({"file": "old"})
    options = ("compare", *ONCE, "--git", "HEAD", "--build", "cat file", "--json", "-", "true")
    assert "old" not in hwtally(*options).stderr
    shown = hwtally(*options[:-3], "--show-output", "true")
    assert shown.stderr.count("old") == 2


def test_a_program_that_one_side_lacks(hwtally):
    commit({"file": "old"})
    sh("echo : >app; chmod +x app")
    assert "HEAD: cannot run './app'" in hwtally.refuses("compare", "--git", "HEAD", "./app")
    assert "HEAD: the --setup command" in refusal(hwtally, "HEAD", "--setup", "./app")


def test_one_program_for_both_sides_gets_a_warning(hwtally):
    sh("echo : >app; chmod +x app")
    commit({})
    for program, is_warned in ((os.path.abspath("app"), True), ("./app", False), ("true", False)):
        shown = hwtally("compare", *ONCE, "--git", "HEAD", shlex.quote(program)).stdout
        assert ("both sides ran the same file" in shown) == is_warned
        gate = "-r", 6, "-e", "peak-rss", "--fail-if", "peak-rss>900%", "--git", "HEAD"
        hwtally("compare", *gate, shlex.quote(program), status=2 if is_warned else 0)


@pytest.mark.parametrize("folder", ["{}", "link"])
def test_two_builds_into_one_place_get_a_warning(hwtally, scratch, folder):
    os.symlink(scratch, "link")
    commit({})
    app = shlex.quote(folder.format(scratch) + "/app")
    # Some shells compare times in whole seconds.
    build = f"echo : >{app}; chmod +x {app}; touch -t 203701010000 {app}"
    shown = hwtally("compare", *ONCE, "--git", "HEAD", "--build", build, app).stdout
    assert "build it inside each copy" in " ".join(shown.split())


def test_the_commits_are_saved(hwtally):
    def saved(revision):
        hwtally("compare", *ONCE, "--git", revision, "--json", "../saved.json", "true")
        return support.load_results("../saved.json")

    first, second = commit({"file": "1"}), commit({"file": "2"})
    assert "the same source" in saved("HEAD")["warnings"][0]
    git = {"revision": "main^", "commit": first, "head": second, "uncommitted_changes": False}
    assert saved("main^")["git"] == git
    write({"untracked": ""})
    results = saved("main^")
    assert results["git"] == {**git, "uncommitted_changes": True}
    assert [m["name"] for m in results["measurements"]] == ["main^", "working tree"]
    assert hwtally.json("report", "../saved.json")["git"] == results["git"]
    shown = " ".join(hwtally("report", "../saved.json").stdout.split())
    assert f"main^ is {first[:12]}, and the working tree is {second[:12]} with uncommitted" in shown


def state_of(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1]


def is_running(pid):
    return state_of(pid) not in ("", "Z")


HANG = 'sleep 200 & echo $! >"$OUT/new pid"; mv "$OUT/new pid" "$OUT/pid"; wait'


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("stage", ["build", "run"])
def test_a_signal_leaves_nothing(hwtally, scratch, stage, number):
    commit({"file": "old"})
    words = ("--build", HANG, "true") if stage == "build" else ("--lockstep", "--shell", HANG)
    options = {
        "start_new_session": True,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    with host.running(hwtally.start("compare", "--git", "HEAD", *words, **options)) as process:
        host.wait_for(scratch / "pid")
        assert os.listdir(scratch / "temporary")
        os.killpg(process.pid, number)
        assert process.wait(120) == (-number if number == signal.SIGKILL else 128 + number)
    if number == signal.SIGKILL:
        host.wait_until(lambda: not os.listdir(scratch / "temporary"))
    host.wait_until(lambda: not is_running((scratch / "pid").read_text().strip()))


@pytest.mark.parametrize("then", [signal.SIGCONT, signal.SIGKILL])
def test_ctrl_z_suspends_a_build(hwtally, scratch, then):
    commit({"file": "old"})
    words = ("compare", *ONCE, "--git", "HEAD", "--build", HANG, "true")
    with host.running(hwtally.start(*words, preexec_fn=os.setpgrp)) as process:
        host.wait_for(scratch / "pid")
        sleeper = (scratch / "pid").read_text().strip()
        os.killpg(process.pid, signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        host.wait_until(lambda: state_of(sleeper) == "T")
        os.killpg(process.pid, then)
        after = ("S", "I") if then == signal.SIGCONT else ("", "Z")
        host.wait_until(lambda: state_of(sleeper) in after)
    host.wait_until(lambda: not os.listdir(scratch / "temporary"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_hwtally_alone_in_an_ordinary_run(hwtally, scratch, number):
    commit({"file": "old"})
    command = """sh -c ': >"$OUT/ran"; until [ -e "$OUT/release" ]; do sleep 0.05; done'"""
    with host.running(hwtally.start("compare", "--git", "HEAD", command)) as process:
        host.wait_for(scratch / "ran")
        process.send_signal(number)
        host.wait_until(lambda: not os.listdir(scratch / "temporary"))


def test_ctrl_c_in_a_terminal(hwtally, scratch):
    commit({"file": "old"})
    command = """sh -c ': >"$OUT/ran"; exec sleep 200'"""
    terminal = host.Terminal(hwtally, "compare", "--git", "HEAD", command)
    host.wait_for(scratch / "ran")
    terminal.press_ctrl_c()
    terminal.finish(130)


def test_a_timeout(hwtally):
    commit({"file": "old"})
    assert "timed out" in hwtally.refuses(
        "compare", "--git", "HEAD", "--timeout", "20ms", "sleep 200"
    )


@pytest.fixture
def users_project(public_folder, monkeypatch):
    """A repository and a TMPDIR that belong to the ordinary user."""
    commit({"file": "old"}, "project")
    sh("mkdir temporary" + (f"; chown -R {host.NOBODY} project temporary" if host.IS_ROOT else ""))
    monkeypatch.setenv("TMPDIR", str(public_folder / "temporary"))
    monkeypatch.setenv("OUT", str(public_folder))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(public_folder))
    monkeypatch.chdir("project")
    yield public_folder
    assert not os.listdir(public_folder / "temporary")


def test_read_only_folders_are_removed(unprivileged, users_project):
    build = (
        'mkdir -p a/b/c; : >a/b/c/d; ln -s "$OUT/project" a/link; chmod 0 a/b/c a/b; chmod 500 a'
    )
    before = every_file()
    unprivileged("compare", *ONCE, "--git", "HEAD", "--build", build, "true")
    assert every_file() == before


@host.needs(host.IS_ROOT and host.IS_LINUX, "root on Linux")
def test_under_sudo_git_and_the_build_are_the_users(users_project, monkeypatch):
    git = f'#!/bin/sh\nid -u >>"$OUT/users"\nexec {shutil.which("git")} "$@"\n'
    write({"bin/git": git}, users_project)
    (users_project / "bin/git").chmod(0o755)
    sudo = support.Command(
        [support.HWTALLY], {**SUDO, "PATH": f"{users_project}/bin:/usr/bin:/bin"}
    )
    build = f'test -z "$(find .. ! -user {host.NOBODY})" && cd "$OUT" && {{ {DESCRIBE}; }}'
    sudo("compare", *ONCE, "--git", "HEAD", "--build", build, "true")
    pathlib.Path("secret").touch(0o600)
    assert "cannot copy" in refusal(sudo, "HEAD")
    monkeypatch.chdir(users_project)
    assert set(pathlib.Path("users").read_text().split()) == {str(host.NOBODY)}
    expect_no_privileges()


def test_a_build_is_announced_before_it_runs(hwtally, scratch):
    commit({"file": "old"})
    build = 'grep -c Building "$OUT/errors" >>"$OUT/seen"'
    with open(scratch / "errors", "w") as errors:
        options = ("--git", "HEAD", "--build", build, "true")
        hwtally.start("compare", *ONCE, *options, stderr=errors).communicate()
    assert (scratch / "seen").read_text().split() == ["1", "2"]
