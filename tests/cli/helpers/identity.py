"""Finding out, on Linux, who a program that hwtally started under sudo is."""

import os
import pathlib
import pwd

from host import NOBODY

SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}
ROOTS_GROUP = 54322

# A shell keeps descriptors of its own, so a child of it looks.
DESCRIBE = (
    'grep -E "^(Uid|Gid|Groups|Cap(Prm|Eff|Amb)):" /proc/self/status >described;'
    "ls /proc/self/fd >descriptors"
)


def expect_no_privileges(user=NOBODY, group=NOBODY):
    lines = pathlib.Path("described").read_text().splitlines()
    found = {name: values for name, *values in map(str.split, lines)}
    names = [entry.pw_name for entry in pwd.getpwall() if entry.pw_uid == user]
    groups = os.getgrouplist(names[0], group) if names else [group]
    assert (found["Uid:"], found["Gid:"]) == ([str(user)] * 4, [str(group)] * 4)
    assert set(map(int, found["Groups:"])) == set(groups)
    assert [int(found[f"Cap{kind}:"][0], 16) for kind in ("Prm", "Eff", "Amb")] == [0] * 3
    # The fourth is the folder that ls is listing.
    assert pathlib.Path("descriptors").read_text().split() == ["0", "1", "2", "3"]
