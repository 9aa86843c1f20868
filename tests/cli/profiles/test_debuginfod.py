"""Downloading debug files, from a server on loopback that each test starts; and stopping naming."""

import http.server
import os
import pathlib
import re
import signal
import subprocess
import threading
import time

import pytest

import host
from recording import FAULTS, PAGES, Profile, build, line_of, record, require

pytestmark = host.needs_perf_event


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        if content:
            self.server.may_answer.wait()
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """It has the debug file of ./prog, which is stripped."""
    require("objcopy")
    notes = subprocess.check_output(["readelf", "-n", build("-Wl,--build-id")], text=True)
    subprocess.run("objcopy --only-keep-debug prog served && strip prog", shell=True, check=True)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as s:
        s.wanted = "/buildid/{}/debuginfo".format(re.search(r"Build ID: (\w+)", notes)[1])
        s.files, s.asked = {s.wanted: pathlib.Path("served").read_bytes()}, []
        s.may_answer = threading.Event()
        s.may_answer.set()
        s.env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{s.server_port}",
            "DEBUGINFOD_CACHE_PATH": os.path.abspath("cache"),
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=s.serve_forever, args=[0.01], daemon=True).start()
        yield s
        s.may_answer.set()
        s.shutdown()


def record_with(hwtally, env):
    p = record(hwtally, *FAULTS, "./prog", "touch", env=env)
    if "without its client" in p.text:
        pytest.skip("needs libdebuginfod")
    return p


def test_a_debug_file_is_downloaded_once_and_in_sight(hwtally, server):
    for is_first in (True, False):
        p = record_with(hwtally, server.env)
        frame = p.hottest().frames[0]
        assert (frame["function"], frame["line"]) == ("poke", line_of("the fault"))
        assert ("Downloading debug information for prog" in p.text) == is_first
    assert server.asked.count(server.wanted) == 1 and "Warning: debug" not in p.text


def test_without_the_variable_the_client_is_not_even_loaded(hwtally, server):
    del server.env["DEBUGINFOD_URLS"]
    p = record_with(hwtally, {**server.env, "LD_DEBUG": "files"})
    assert "libdw.so" in p.text and "libdebuginfod" not in p.text
    assert not server.asked and not os.path.exists("cache") and p.hottest().names[0] is None


def test_a_servers_failure_is_told(hwtally, server):
    server.shutdown()
    server.server_close()
    p = record_with(hwtally, server.env)
    assert "prog could not be downloaded" in p.text and p.hottest().value == PAGES


def test_a_file_of_another_build_is_not_used(hwtally, server):
    server.files[server.wanted] = pathlib.Path(build("-Dpoke=other", output="two")).read_bytes()
    assert record_with(hwtally, server.env).hottest().names[0] is None


def test_ctrl_c_skips_downloads_and_keeps_the_other_names(hwtally, server):
    record_with(hwtally, {**server.env, "DEBUGINFOD_CACHE_PATH": os.path.abspath("other")})
    server.asked.clear()
    server.may_answer.clear()
    arguments = [*FAULTS, "--json", "profile.json", "sh", "-c", "./prog touch; ./whole touch"]
    build("-Dpoke=kept", output="whole")
    terminal = host.Terminal(hwtally, "record", *arguments, env=server.env)
    host.wait_until(lambda: server.wanted in server.asked)
    terminal.press_ctrl_c()
    p = Profile(terminal.finish())
    assert "downloads of debug information were stopped" in p.text and "SIGINT" not in p.text
    assert p.under("kept") == PAGES and server.asked[-1] == server.wanted


def test_long_naming_has_a_bar_and_can_be_stopped(hwtally):
    """A c++filt that waits holds naming up at the first name of Rust's."""
    pathlib.Path("c++filt").write_text(
        "#!/bin/sh\ntouch asked; until [ -e answer ]; do sleep 0.01; done; exec cat\n"
    )
    os.chmod("c++filt", 0o755)
    build("-Dtouch=_RNvC3app5touch")
    build("-Dpoke=later", output="second")
    arguments = [*FAULTS, "--json", "profile.json", "sh", "-c", "./prog touch; ./second touch"]
    env = {"PATH": f"{os.getcwd()}:{os.environ['PATH']}"}
    terminal = host.Terminal(hwtally, "record", *arguments, env=env)
    host.wait_for("asked")
    terminal.process.send_signal(signal.SIGINT)
    time.sleep(0.6)
    pathlib.Path("answer").touch()
    p = Profile(terminal.finish())
    assert re.search(r"\[[#.]{12}\] \d+/\d+", p.text) and "naming was stopped" in p.text
    assert p.under("later") == 0 and p.event["value"] > 2 * PAGES and "SIGINT" not in p.text
