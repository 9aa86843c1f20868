"""One headless Chromium, driven over its DevTools pipe: starting it is the slow part of a test."""

import json
import os
import select
import shutil
import subprocess

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PROBLEMS = (
    "Runtime.exceptionThrown",
    "Runtime.consoleAPICalled",
    "Log.entryAdded",
)
PATIENCE_SECONDS = 120
# A canvas is painted a frame after its size changes. That can add or remove a scroll bar, and so
# change its size again.
UNTIL_SIZES_STAY = """(async () => {
    const sizes = () => [...document.querySelectorAll("html, canvas")]
        .map(e => [e.clientWidth, e.scrollHeight, e.width]).join();
    for (let steady = 0, last = sizes(); steady < 2; last = sizes()) {
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        steady = sizes() === last ? steady + 1 : 0;
    }
})()"""


class Browser:
    def __init__(self, profile):
        # Chromium refuses to start its sandbox as root.
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={profile}"]
        on_pipe_descriptors = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", on_pipe_descriptors, "sh", CHROMIUM, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread, self.events, self.session, self.last_id = b"", [], {}, 0
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        # Chromium exits when its pipe closes.
        self.process.stdin.close()
        try:
            self.process.wait(timeout=PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0], "no answer"
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium exited"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, scheme="light", width=1200):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])
        self.load("Page.navigate", url=path.resolve().as_uri())

    def reload(self):
        self.load("Page.reload")

    def load(self, method, **parameters):
        self.events.clear()
        self.call(method, **parameters)
        while not self.seen("Page.loadEventFired"):
            self.receive()
        assert self.evaluate("document.querySelector('footer') !== null")
        self.settle()

    def evaluate(self, expression):
        """Also fails if the page has thrown or logged anything."""
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        assert self.seen(*PROBLEMS) == []
        return reply["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(e => {expression})")

    def rows(self, selector):
        return self.each(selector, "[...e.cells].map(cell => cell.textContent.trim())")

    def click(self, selector, text=""):
        """Clicks all that match and have the text, and lets the events that follow run."""
        assert any(self.each(selector, f"e.textContent.includes({json.dumps(text)}) && !e.click()"))
        self.settle()

    def settle(self):
        self.evaluate(UNTIL_SIZES_STAY)

    def mouse(self, x, y, click=False):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ("mousePressed", "mouseReleased") * click:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        if click:
            self.settle()

    def press(self, *keys):
        """Each is a character, or the name of a key."""
        for key in keys:
            text = key if len(key) == 1 else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
