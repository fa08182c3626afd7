from dataclasses import replace

import pytest

import gazelet
from gazelet.calibration.positioning import check_position
from gazelet.simulator.head_motion import HeadPose
from gazelet.simulator.rig import Light
from gazelet.sources.simulated import SimulatedSource
from support.simulated import posed_camera, unblinking


@pytest.mark.parametrize(
    ("pose", "rig", "advice"),
    [
        (HeadPose(), {}, []),
        (HeadPose(back_mm=450), {}, ["Too far: bring the screen closer"]),
        (HeadPose(back_mm=-190, down_mm=-35), {}, ["Too near: move the screen away"]),
        (HeadPose(right_mm=115, back_mm=140), {}, ["Move to your left"]),
        (HeadPose(down_mm=-80, back_mm=40), {}, ["Sit lower"]),
        (HeadPose(), {"light": replace(Light(), level=0.04)}, ["Too dark"]),
        (HeadPose(), {"strip": "absent"}, ["Put it on"]),
    ],
)
def test_the_advice_fits_what_is_wrong(pose, rig, advice):
    source = SimulatedSource(posed_camera(unblinking(0), pose, **rig), live=False)
    with gazelet.connect(source, method="strip") as client:
        client.stream(preview_px=320)
        client.read()
        faults = [each.text for each in check_position(client.preview, "strip") if each.good is False]
    assert [text[: len(start)] for text, start in zip(faults, advice, strict=True)] == advice
