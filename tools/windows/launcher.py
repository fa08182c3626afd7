"""What the download's two programs run: gazelet.exe is the app, and gazelet-cli.exe the command line."""

import runpy
import sys
from pathlib import Path

APP = "gazelet.exe"
NO_VIDEO = "gazelet: The Windows download cannot read videos. Install gazelet with Python: see its README."


def launch() -> None:
    program, words = Path(sys.executable), sys.argv[1:]
    # numba stamps its cache with this file, so both programs name the one that opens no terminal.
    sys.executable = str(program.with_name(APP))
    sys.dont_write_bytecode = False  # gazelet is here as source, which numba needs
    if words[:2] == ["-P", "-m"]:  # how gazelet starts its helpers
        sys.argv = words[2:]
        runpy.run_module(words[2], run_name="__main__", alter_sys=True)
        return
    from gazelet.cli.main import main, open_app

    try:
        (open_app if program.name.lower() == APP else main)()
    except ModuleNotFoundError as error:
        if error.name != "av":
            raise
        sys.exit(NO_VIDEO)


if __name__ == "__main__":
    launch()
