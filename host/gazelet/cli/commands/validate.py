"""Measure the calibration in use on fresh targets."""

import json

from gazelet.calibration.procedure import path_in_use, validate
from gazelet.cli.open_display import open_display
from gazelet.cli.options import JsonOption, MonitorOption, PacedOption, ProfileOption, SourceOption
from gazelet.cli.results import describe_evaluation
from gazelet.client.client import connect


def command(
    source: SourceOption = None,
    profile: ProfileOption = None,
    monitor: MonitorOption = None,
    paced: PacedOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure the calibration in use on fresh targets, and show a map of its errors. It changes nothing."""
    with connect(source, profile=profile, lockstep=True) as client:
        client.require_gaze()
        path = path_in_use(client, profile)
        with open_display(client, monitor, path, paced=paced) as display:
            evaluation = validate(client, path, display.screen, display.show)
            text = json.dumps(evaluation.summary(), indent=2) if as_json else describe_evaluation(evaluation)
            print(text, flush=True)
            advice = "" if evaluation.verdict == "good" else "If it used to be better, try gazelet recenter."
            display.conclude(evaluation, advice)
