"""The crate's own tests, the ways to get it, what must not compile, and the Macs."""

import os
import pathlib
import re
import shutil
import signal

import pytest

from projects import BUILD, CARGO, CRATE, HERE, SOURCE, TARGET
from projects import documented, new_project, program, run

EXAMPLE = {"src/main.rs": (CRATE / "examples/page_faults.rs").read_text()}
COUNTED = "1000 page-faults (exact)"


def test_its_own_tests():
    output = run(f"{CARGO} test --release --all-features", folder=CRATE)
    assert "layouts_and_constants_are_the_c_compilers ... ok" in output


@pytest.fixture
def repository(tmp_path):
    """Its one commit is the working tree. Cargo's copies of it are removed afterwards."""
    folder = tmp_path / f"hwtally-under-test-{os.getpid()}"
    folder.mkdir()
    run(
        f"""git -C '{SOURCE}' ls-files -z --cached --others --exclude-standard |
            tar -C '{SOURCE}' --null --ignore-failed-read -cf - -T - | tar -xf -
        git init --quiet --initial-branch=main && git add --all
        git -c user.name=Test -c user.email=test@example.org commit --quiet --message Snapshot""",
        folder=folder,
    )
    yield folder
    home = pathlib.Path(os.environ.get("CARGO_HOME", pathlib.Path.home() / ".cargo"))
    for copy in home.glob(f"git/*/{folder.name}-*"):
        shutil.rmtree(copy)


def test_as_a_git_dependency(tmp_path, repository):
    files = EXAMPLE | {"src/bin/shown.rs": documented("Counting", "rust")}
    app = new_project(tmp_path / "app", "from-git", files, "")
    add = documented("Installing", "sh").replace("file:///path/to/hwtally", repository.as_uri())
    output = run(f"{add}\ncargo run --release --bin from-git", folder=app)
    assert output.splitlines()[-1] == COUNTED
    assert "page-faults (exact)" in run("cargo run --release --bin shown", folder=app)


def test_from_cargo_package(tmp_path):
    run(f"{CARGO} package --no-verify --allow-dirty", folder=CRATE)
    archive = max(TARGET.glob("package/hwtally-*.crate"), key=os.path.getmtime)
    app = new_project(tmp_path / "app", "from-package", EXAMPLE, "")
    add = f"tar -xzf '{archive}'\ncargo add hwtally --path {archive.stem}"
    assert run(f"{add}\ncargo run --release", folder=app).splitlines()[-1] == COUNTED
    assert not any(path.is_symlink() for path in app.rglob("*"))


OPEN = 'let mut c = hwtally::Counters::open("cycles").unwrap();'
MISUSES = {
    "sent": (OPEN + "std::thread::spawn(move || c.start());", "E0277"),
    "shared": (OPEN + "std::thread::scope(|s| { s.spawn(|| c.is_running()); });", "E0277"),
    "guard_sent": ('let g = hwtally::region("a"); std::thread::spawn(move || drop(g));', "E0277"),
    "closed": (OPEN + "c.close().unwrap(); c.read(&mut Default::default());", "E0382"),
    "table_outlives_handle": (OPEN + "let k = c.kperf(); drop(c); drop(k);", "E0505"),
    "raw_call": ("(hwtally::apple::Kperf::open().unwrap().kpc_get_counting)();", "E0133"),
    "bare_count": (OPEN + "let _: u64 = c.count(|| ()).unwrap().1[0].count();", "E0308"),
}


def test_misuse_does_not_compile(tmp_path):
    files = {f"src/bin/{name}.rs": f"fn main() {{ {m[0]} }}" for name, m in MISUSES.items()}
    new_project(tmp_path, "misuses", files)
    output = run("cargo build --release --keep-going --message-format short", status=101)
    errors = set(re.findall(r"src/bin/(\w+)\.rs:\d+:\d+: error\[(\w+)\]", output))
    assert errors == {(name, code) for name, (_, code) in MISUSES.items()}


@pytest.mark.parametrize("strategy", ["unwind", "abort"])
def test_on_the_model_of_macos(tmp_path, strategy):
    """Cargo links the library that CMake built over the model, in place of the build script's."""
    model = BUILD / "tests/model/xnu"
    host = re.search(r"host: (.*)", run("rustc -vV"))[1]
    new_project(tmp_path, "on-model", {"src/main.rs": program("on_model.rs")})
    pathlib.Path("model.toml").write_text(
        f"""profile.release.panic = "{strategy}"
        [target.{host}.hwtally]
        rustc-link-lib = ["static=hwtally_on_xnu_model", "dylib=xnu_model"]
        rustc-link-search = ["{BUILD}/tests", "{model}"]"""
    )
    run("cargo build --release --config model.toml")
    machine = {"XNU_MODEL": tmp_path / "machine", "LD_LIBRARY_PATH": model}
    before = run(f"'{model}/xnu' boot machine m1; '{model}/xnu' state", **machine)

    def restores(argument, status, **more):
        command = f"ulimit -c 0; exec '{TARGET}/release/on-model' {argument}"
        run(command, status, **machine, **more)
        return run(f"'{model}/xnu' state", **machine) == before

    if strategy == "unwind":
        assert restores("", 0) and restores("panic", 101)
    else:
        assert restores("region", -signal.SIGABRT, HWTALLY_EVENTS="INST_BRANCH")
        assert restores("panic", -signal.SIGABRT) and not restores("abort", -signal.SIGABRT)


@pytest.mark.parametrize("arch, cpu", [("aarch64", 0x100000C), ("x86_64", 0x1000007)])
def test_it_builds_for_a_mac(tmp_path, arch, cpu):
    new_project(tmp_path, "for-mac", EXAMPLE)
    target = f"{arch}-apple-darwin"
    tools = {
        "MACOS_ARCH": arch,
        "CC_" + target.replace("-", "_"): HERE / "zig-cc.sh",
        "AR_" + target.replace("-", "_"): "zig ar",
        f"CARGO_TARGET_{arch.upper()}_APPLE_DARWIN_LINKER": HERE / "zig-cc.sh",
    }
    run(f"cargo build --release --target {target}", **tools)
    built = (TARGET / target / "release/for-mac").read_bytes()
    assert built[:8] == b"\xcf\xfa\xed\xfe" + cpu.to_bytes(4, "little")
    assert b"/System/Library/PrivateFrameworks/kperf.framework" in built
