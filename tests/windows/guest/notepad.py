"""Opens Notepad, and prints its text as JSON whenever that changes."""

import ctypes
import json
import subprocess
import time

WM_GETTEXT = 13
user32 = ctypes.windll.user32

notepad, text, shown = subprocess.Popen("notepad"), ctypes.create_unicode_buffer(1000), None
while notepad.poll() is None:
    window = user32.FindWindowW("Notepad", None)
    if (
        window
        and window == user32.GetForegroundWindow()
        and (field := user32.FindWindowExW(window, 0, "Edit", None))
    ):
        user32.SendMessageW(field, WM_GETTEXT, len(text), text)
        if text.value != shown:
            print(json.dumps(shown := text.value), flush=True)
    time.sleep(0.05)
