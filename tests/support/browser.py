"""Chromium, as a rule headless, driven over its debugging pipe."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager

from support.serving import PATIENCE_S, until
from support.tools import require

QUIET = (
    "--disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync"
)


class Page:
    def __init__(self, process):
        self._process, self._session, self._unread = process, {}, b""
        self.problems = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Runtime.enable")
        self.call("Log.enable")

    def open(self, url, width=1280, height=960):
        size = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        self.call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **size)
        self.call("Page.navigate", url=url)
        self.await_true("location.href !== 'about:blank' && document.readyState === 'complete'")

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True, userGesture=True
        )
        return answer["result"].get("value")

    def await_true(self, expression):
        return until(lambda: self.value(expression))

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def call(self, method, **params):
        self._process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        self._process.stdin.flush()
        while "id" not in (message := self._receive()):
            if message["method"] in ("Runtime.exceptionThrown", "Log.entryAdded"):
                self.problems.append(message["params"])
        return message["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = os.read(self._process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has gone"
            self._unread += chunk
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)


@contextmanager
def browser(folder, inside, window=("--headless",), env=None):
    """`inside` is from loopback_only. The user is root there, for whom Chromium has no sandbox."""
    words = [require("chromium"), *window, "--no-sandbox", *QUIET.split(), f"--user-data-dir={folder}"]
    piped = ["sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1', "sh"]
    with subprocess.Popen(
        [*inside, *piped, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
    ) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()
            process.wait(PATIENCE_S)
