"""What the tests share: a shell, the manual's blocks, and new Cargo projects."""

import os
import pathlib
import re
import subprocess

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
CRATE = SOURCE / "bindings/rust"
BUILD = SOURCE / "build"
TARGET = pathlib.Path(os.environ["CARGO_TARGET_DIR"])
CARGO = f"cargo --config '{HERE}/cargo.toml'"


def documented(heading, language, index=0):
    """A block of code from under this heading of docs/rust.md."""
    sections = re.split(r"^##+ ", (SOURCE / "docs/rust.md").read_text(), flags=re.M)
    (section,) = (text for text in sections if text.startswith(heading + "\n"))
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.M | re.S)[index]


def run(script, status=0, folder=None, **environment):
    """Both outputs of a script that must end with this status."""
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    assert done.returncode == status, f"{script}\n{done.stdout[-6000:]}"
    return done.stdout


def new_project(folder, name, files, manifest=f'[dependencies]\nhwtally.path = "{CRATE}"\n'):
    """All projects share one target folder, so each needs a name of its own."""
    package = f'[package]\nname = "{name}"\nedition = "2024"\n\n'
    files = files | {
        "Cargo.toml": package + manifest,
        ".cargo/config.toml": (HERE / "cargo.toml").read_text(),
    }
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def program(name):
    return (HERE / "programs" / name).read_text()
