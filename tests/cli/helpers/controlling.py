"""The other end of --control."""

import os
import pathlib
import select

import host

FIFOS = ("--control", "fifo:ctl,ack")
WHEN_ENABLED = ("-D", "-1", *FIFOS)


class Controller:
    """Makes the FIFOs. A workload's step N creates the file atN, and awaits goN."""

    def __init__(self):
        for name in ("ctl", "ack"):
            os.mkfifo(name)
        self.fds = [os.open(name, os.O_RDWR) for name in ("ctl", "ack")]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for fd in self.fds:
            os.close(fd)

    def send(self, command):
        os.write(self.fds[0], command.encode())
        assert select.select(self.fds[1:], [], [], 120)[0], "no ack came"
        assert os.read(self.fds[1], 99) == b"ack\n\0"

    def drive(self, process, *commands):
        """Sends one command at each step, and returns standard error once the process has ended."""
        with host.running(process):
            for n, command in enumerate(commands):
                at = pathlib.Path(f"at{n}")
                host.wait_until(lambda: at.exists() or process.poll() is not None)
                assert at.exists(), process.communicate()[1]
                self.send(command)
                at.unlink()
                pathlib.Path(f"go{n}").touch()
            text = process.communicate(timeout=120)[1]
        assert process.returncode == 0, text
        return " ".join(text.split())


def in_steps(*parts, create="create"):
    """Joins parts of a workload, with a step for Controller.drive between each two."""
    joints = [f"{create}=at{n} await=go{n}" for n in range(len(parts) - 1)]
    return " ".join(f"{part} {joint}" for part, joint in zip(parts, [*joints, ""]))
