"""The least that any program must do with a folder of pictures or a video: decode it on both cores."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2


def decode_pictures(files: list[Path]) -> None:
    for file in files:
        cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)


def main(source: Path) -> None:
    if source.is_dir():
        files = sorted(source.rglob("*.jpg"))
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(decode_pictures, (files[::2], files[1::2])))
    else:
        video = cv2.VideoCapture(str(source))
        while video.read()[0]:
            pass


if __name__ == "__main__":
    main(Path(sys.argv[1]))
