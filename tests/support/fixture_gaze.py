"""The gaze that each fixture profile gives. After a deliberate change, run this file to pin it again."""

import json
from pathlib import Path

import cv2

import gazelet
from gazelet.storage.profile import load_profile, load_samples
from gazelet.storage.recording import read_recording
from gazelet.training.replay import gaze_of

FOLDERS = sorted((Path(__file__).parents[1] / "fixtures").iterdir())
PINNED = "pinned-gaze.json"


def gaze_by_source(folder, method):
    path, pictures = folder / f"{method}.gazelet", folder / f"{method.split('-')[0]}-pictures"
    model, recording = load_profile(path).model, read_recording(pictures)
    observations = sorted((folder / f"{method}-observations" / "frames").iterdir())
    tracker, tracked = gazelet.Tracker(path, focal_px=recording.focal_px), []
    for file, row in zip(sorted((pictures / "frames").iterdir()), recording.rows, strict=True):
        sample = tracker.process(cv2.imread(str(file), cv2.IMREAD_COLOR_RGB), row.time_s)
        tracked.append((sample.raw_x_px, sample.raw_y_px, sample.x_px, sample.y_px, sample.confidence))
    return {
        "samples": gaze_of(model, [sample.observation for sample in load_samples(path)]),
        "observations": gaze_of(model, [file.read_bytes() for file in observations]),
        "pictures": tracked,
    }


if __name__ == "__main__":
    for folder in FOLDERS:
        gaze = {path.stem: gaze_by_source(folder, path.stem) for path in sorted(folder.glob("*.gazelet"))}
        (folder / PINNED).write_text(json.dumps(gaze, indent=1) + "\n")
