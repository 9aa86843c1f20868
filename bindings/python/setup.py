"""Builds the extension from the library's own sources, and copies them into the source archive."""

# Debian has no types for setuptools.
# mypy: disable-error-code="import,misc"

import re
import shutil
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
IN_ARCHIVE = "library"
LIBRARY = HERE / IN_ARCHIVE if (HERE / IN_ARCHIVE).is_dir() else HERE.parent.parent
PARTS = {
    "darwin": ["core", "apple_paths", "darwin"],
    "linux": ["core", "apple_paths", "linux", "linux_kernel"],
}

if sys.platform not in PARTS:
    sys.exit(f"hwtally works on macOS and Linux, not on {sys.platform}")
if not (LIBRARY / "src/sources.cmake").is_file():
    sys.exit("the C library is missing: build in a whole checkout, or from the source archive")


def version() -> str:
    header = (LIBRARY / "include/hwtally/version.h").read_text()
    return str(re.findall(r'#define HWTALLY_VERSION "(.*)"', header)[0])


def library_sources() -> list[str]:
    text = (LIBRARY / "src/sources.cmake").read_text()
    lists = dict(re.findall(r"^set\(hwtally_(\w+)_sources\s([^)]*)\)", text, re.MULTILINE))
    return [name for part in PARTS[sys.platform] for name in lists[part].split()]


def copy_library(folder: Path) -> None:
    for part in ("include", "src"):
        shutil.copytree(LIBRARY / part, folder / part, dirs_exist_ok=True)


class BuildWithLibrary(build_ext):
    """setuptools takes no source from outside this folder, so the library is copied in."""

    def build_extension(self, extension: Extension) -> None:
        copy = Path(self.build_temp, IN_ARCHIVE)
        copy_library(copy)
        extension.sources += [str(copy / "src" / name) for name in library_sources()]
        extension.include_dirs += [str(copy / "include"), str(copy / "src")]
        extension.depends += map(str, copy.rglob("*.h"))
        super().build_extension(extension)


class ArchiveWithLibrary(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, [name for name in files if name != "LICENSE"])
        shutil.copy(HERE / "LICENSE", base_dir)
        shutil.copytree(HERE / "native", Path(base_dir, "native"), dirs_exist_ok=True)
        copy_library(Path(base_dir, IN_ARCHIVE))


# These keep lazy binding out of reads, and our calls away from another copy of the library.
LINUX_COMPILE = ["-fno-plt"] if sys.platform == "linux" else []
LINUX_LINK = ["-pthread", "-Wl,-Bsymbolic", "-Wl,-z,now"] if sys.platform == "linux" else []

setup(
    version=version(),
    ext_modules=[
        Extension(
            "hwtally._native",
            sources=sorted(f"native/{path.name}" for path in HERE.glob("native/*.c")),
            depends=["native/native.h"],
            define_macros=[("_GNU_SOURCE", None), ("_DARWIN_C_SOURCE", None)],
            extra_compile_args=["-std=c11", "-fvisibility=hidden", *LINUX_COMPILE],
            extra_link_args=LINUX_LINK,
            libraries=["m", "dl"],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildWithLibrary, "sdist": ArchiveWithLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp39"}},
)
