"""The formula, on a stand-in for Homebrew."""

import shutil

from ways import HERE, VERSION, attempt, documented, shell, write

BREW = f'export HOMEBREW_PREFIX=$PWD/brew; brew() {{ ruby -w {HERE}/brew.rb "$@"; }}\n'


def test_it_installs_and_passes_its_test(release, tmp_path):
    shutil.copy(release / "hwtally.rb", ".")
    assert shell(BREW + documented("Homebrew")).endswith("passed its test\n")

    keg = tmp_path / "brew/Cellar/hwtally" / VERSION
    example = keg / "share/doc/hwtally/examples/page_faults.c"
    write(example, example.read_text().replace("1000)", "999)"))
    done = attempt(BREW + "brew test local/hwtally/hwtally")
    assert done.returncode == 1 and "999 page faults" in done.stderr
