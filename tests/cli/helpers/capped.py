"""Running a program under caps, so that one that balloons or takes quadratic time is killed."""

import contextlib
import resource
import subprocess

import host
import support

MIB = 1 << 20

# Many times what any test needs, and a fraction of what a quadratic version of it would.
CPU_SECONDS = 10


class Capped(support.Command):
    """Sanitizers reserve terabytes and are slow, and macOS does not cap address space."""

    def __init__(self, prefix, environment=None, memory=256 * MIB):
        super().__init__(prefix, environment)
        self.memory = memory

    def apply_caps(self):
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        if host.IS_LINUX:
            resource.setrlimit(resource.RLIMIT_AS, (self.memory, self.memory))

    def start(self, *arguments, **options):
        caps = None if support.IS_SANITIZED else self.apply_caps
        return super().start(*arguments, preexec_fn=caps, **options)


@contextlib.contextmanager
def endless(line):
    """A pipe that repeats the line for ever."""
    with host.running(subprocess.Popen(["yes", line], stdout=subprocess.PIPE)) as writer:
        yield writer.stdout
