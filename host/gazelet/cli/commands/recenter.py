"""Correct for slipped spectacles, from one target in 2 seconds."""

from gazelet.calibration.procedure import recenter
from gazelet.cli.options import ProfileOption, SourceOption
from gazelet.cli.results import describe_error
from gazelet.cli.stage import Stage
from gazelet.client import connect
from gazelet_firmware.reading import METHODS


def command(source: SourceOption = None, profile: ProfileOption = None) -> None:
    with connect(source, method=METHODS[0], lockstep=True) as client:
        before, after = recenter(client, client.profile_path(profile), Stage(client).show)
    print(f"The error at the target was {describe_error(before.mean)}, and is {describe_error(after.mean)}.")
