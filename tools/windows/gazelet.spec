# PyInstaller's recipe, which build.py runs in Windows' Python.

import os
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
from gazelet.app.icon import save_icon

os.environ["PATH"] += os.pathsep + str(Path(sys.prefix, "Library", "bin"))  # where conda keeps Python's DLLs

analysis = Analysis(
    ["launcher.py"],
    hiddenimports=contents.modules(),
    datas=contents.data_files() + contents.word_lists(Path(workpath, "words")),
    excludes=contents.UNUSED_MODULES,
    module_collection_mode=dict.fromkeys(contents.AS_SOURCE, "py"),
)
binaries, datas = (
    [entry for entry in entries if contents.is_used(entry[0])] for entries in (analysis.binaries, analysis.datas)
)
archive = PYZ(analysis.pure)
save_icon(icon := Path(workpath, "icon.ico"))
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=str(icon), upx=False)
    for name, console in (("gazelet", False), ("gazelet-cli", True))
]
folder = Path(COLLECT(*programs, binaries, datas, name="gazelet", upx=False).name)
contents.write_licences(folder / "licences", [entry[1] for entry in analysis.pure + analysis.scripts + binaries + datas])
