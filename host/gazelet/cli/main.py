"""The entry point. It imports next to nothing, so that a signal is handled from the first moment."""

import io
import os
import signal
import sys
import time

REPEAT_S = 5.0


def main(words: list[str] | None = None) -> None:
    # Training's matrices are small. More threads only spin, which slows it severalfold on a busy computer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if words is None:
            _stop_as_for_ctrl_c()
            _write_utf8()
            words = sys.argv[1:]
        if "--markers" in words:  # one sent during the imports would be stamped late
            from gazelet.cli.stamped_lines import stamped_input

            stamped_input()
        from gazelet.cli.app import run

        run(words)
    except KeyboardInterrupt:  # during an import
        sys.exit(128 + signal.SIGINT)


def open_app() -> None:
    """`gazelet app` for a launcher. It needs no terminal, and no standard streams."""
    sys.argv.insert(1, "app")
    main()


def _stop_as_for_ctrl_c() -> None:
    """So that a shutdown or a closed terminal saves a calibration's draft and the end of a log."""
    stopped_s = -REPEAT_S

    def stop(_number: int, _frame: object) -> None:
        nonlocal stopped_s
        if time.monotonic() - stopped_s >= REPEAT_S:  # they often come in pairs, and saving takes a moment
            stopped_s = time.monotonic()
            handler = signal.getsignal(signal.SIGINT)
            (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)

    for name in ("SIGTERM", "SIGHUP"):
        # Windows has no SIGHUP, and nohup ignores it.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)


def _write_utf8() -> None:
    """Windows writes to a file or a pipe in a code page, which may lack the letters of the user's name."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
