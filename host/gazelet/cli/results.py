"""Trainings, evaluations and warnings as text."""

import sys

from gazelet.analysis.evaluation import Evaluation, Extent
from gazelet.training.samples import Training


def warn(text: object) -> None:
    print(f"gazelet: {text}", file=sys.stderr)


def describe_training(training: Training) -> str:
    dropped = ", ".join(f"{reason}: {count}" for reason, count in training.dropped_counts.items() if count)
    left_out = dropped and f" (left out, {dropped})"
    later_px = training.later_px
    later = f"In other light or on another day, expect about {later_px:.0f} px. " if later_px else ""
    lines = [
        f"Trained on {training.used_count} frames of {training.target_count} targets{left_out}.",
        f"Held-out targets are missed by {training.held_out_px:.1f} px. {later}"
        f"The integer network is within {training.quantization_px:.2f} px of the float one.",
    ]
    return "\n".join((*lines, *training.advice))


def describe_evaluation(evaluation: Evaluation) -> str:
    rows = {
        "Accuracy: mean error": evaluation.mean,
        "  median": evaluation.median,
        "  95th percentile": evaluation.p95,
        "Precision: sample to sample, RMS": evaluation.sample_to_sample,
        "  about the mean gaze, RMS": evaluation.scatter,
    }
    shares = evaluation.window_shares
    lines = [
        f"{len(evaluation.targets)} targets, {evaluation.frame_count} frames, "
        f"{evaluation.tracked_share:.1%} with gaze",
        f"{'':34}{'px':>9}{'mm':>9}{'degrees':>9}",
        *(f"{name:34}{_cells(extent)}" for name, extent in rows.items() if extent),
        f"{'Window, px':25}" + "".join(f"{f'{side}x{side}':>9}" for side in shares),
        f"{'  frames inside':25}" + "".join(f"{share:9.1%}" for share in shares.values()),
        f"Verdict: {evaluation.verdict}",
    ]
    if evaluation.mean.mm is not None and evaluation.mean.deg is None:
        lines.append("Degrees need the viewing distance: give --distance-mm when you calibrate or evaluate.")
    return "\n".join(lines)


def describe_drift(drifted_count: int, sample_count: int) -> str:
    return (
        f"The calibration had drifted in {drifted_count} of {sample_count} samples, whose gaze is unreliable."
    )


def describe_error(extent: Extent) -> str:
    return f"{extent.px:.1f} px" + ("" if extent.deg is None else f" ({extent.deg:.2f} degrees)")


def _cells(extent: Extent) -> str:
    figures = ((extent.px, 1), (extent.mm, 1), (extent.deg, 2))
    return "".join(f"{'-':>9}" if value is None else f"{value:9.{places}f}" for value, places in figures)
