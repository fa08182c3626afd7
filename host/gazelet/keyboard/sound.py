"""Speech, the alarm and clicks, started and stopped without ever waiting for them."""

import subprocess
import sys
from contextlib import suppress

from gazelet.keyboard.speaker import CLICK

STOP_TIMEOUT_S = 1.0


class Sound:
    """One at a time. The text goes through a pipe, so no list of processes shows it."""

    def __init__(self, *, muted: bool = False) -> None:
        self._muted = muted
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def playing(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def say(self, text: str, language: str) -> None:
        self._start(text, language)

    def sound_alarm(self) -> None:
        self._start("")

    def sound_click(self) -> None:
        if not self.playing:  # stopping the last one would hold the pointer up
            self._start("", CLICK)

    def take_problem(self) -> str:
        """Why the last sound failed, once."""
        process = self._process
        if process is None or process.stderr is None or not process.poll():
            return ""
        lines = process.stderr.read().decode(errors="replace").splitlines()
        self.stop()
        return lines[-1] if lines else "The sound has stopped"

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_TIMEOUT_S)
                process.kill()

    def _start(self, text: str, *words: str) -> None:
        if self._muted:
            return
        self.stop()
        command = [sys.executable, "-P", "-m", "gazelet.keyboard.speaker", *words]
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        if process.stdin:
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(text.encode())
