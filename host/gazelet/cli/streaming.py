"""A source's samples, for as long as a command was asked to run."""

import math
import sys
from collections.abc import Iterator
from contextlib import nullcontext

from gazelet.cli.progress import progress
from gazelet.client.client import Client
from gazelet.link.feed import Capture
from gazelet.records.sample import Sample

ROUNDING_S = 1e-6


def stream_samples(client: Client, seconds: float | None, *, show_progress: bool) -> Iterator[Sample]:
    return (capture.sample for capture in stream_captures(client, seconds, show_progress=show_progress))


def stream_captures(client: Client, seconds: float | None, *, show_progress: bool) -> Iterator[Capture]:
    """Until the source ends, or `seconds` after the first. A camera's trouble goes to standard error."""
    total = seconds or client.info.camera.get("frame_count") or None
    start_s, reported = None, ""
    with progress("Tracking", total) if show_progress else nullcontext(lambda _: None) as update:
        for count, capture in enumerate(client.captures(), 1):
            start_s = capture.sample.time_s if start_s is None else start_s
            elapsed_s = capture.sample.time_s - start_s
            if elapsed_s >= (seconds or math.inf) - ROUNDING_S:
                return
            if client.problem != reported:
                reported = client.problem
                print(f"gazelet: {reported or 'The camera works again.'}", file=sys.stderr)
            yield capture
            update(elapsed_s if seconds else count)
