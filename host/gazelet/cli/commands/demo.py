"""Run the whole product on a simulated person, with no hardware."""

from pathlib import Path
from typing import Annotated

import typer

from gazelet.calibration.learning import add_sitting, learn
from gazelet.calibration.plans import calibration_plan, validation_plan
from gazelet.calibration.procedure import trained_places
from gazelet.cli.options import MethodOption
from gazelet.cli.progress import progress
from gazelet.cli.results import describe_error, describe_evaluation, describe_training
from gazelet.cli.stage import Stage
from gazelet.client import connect
from gazelet.emulator import Emulator
from gazelet.error_map import save_error_map
from gazelet.evaluation import evaluate
from gazelet.simulator.rig import Rig
from gazelet.sources.simulated import SimulatedSource
from gazelet.training.samples import SampleSet
from gazelet_firmware.reading import METHODS

FRAME_RATE = 15.0  # drawing the person is most of the demo's work


def command(
    method: MethodOption = None,
    seed: Annotated[int, typer.Option(min=0, help="Which simulated person.")] = 0,
    picture: Annotated[Path, typer.Option(help="Where the map of errors goes.")] = Path("gazelet-demo.png"),
) -> None:
    method = method or METHODS[0]
    rig = Rig(strip="marked" if method.startswith("strip") else "absent")
    _say("Starting an emulated device. The first run compiles its kernels, which takes half a minute.")
    with progress("Starting"):
        emulator = Emulator(SimulatedSource.from_seed(seed, rig, frame_rate=FRAME_RATE, live=False))
    with emulator, connect(emulator.port, method=method) as client:
        stage, plan = Stage(client), calibration_plan("standard")
        _say(
            f"Calibrating over {emulator.port}: {plan.duration_s:.0f} simulated seconds, with a moving head."
        )
        sample_set = add_sitting(SampleSet(method, rig.screen, ()), stage.show(plan, rig.screen))
        with progress("Training"):
            learned = learn(sample_set)
        _say(describe_training(learned.training))
        client.install(learned.profile)
        _say(f"Uploaded the model ({len(learned.profile.model)} bytes). Streaming its gaze on fresh targets.")
        looks = stage.show(validation_plan(trained_places(learned)), rig.screen)
    evaluation = evaluate(looks, rig.screen, rig.distance_mm)
    heading = f"Simulated person, fresh targets: mean error {describe_error(evaluation.mean)}"
    save_error_map(picture, evaluation, heading)
    _say(f"\n{describe_evaluation(evaluation)}\n\n{heading}. Saved {picture}")


def _say(text: str) -> None:
    print(text, flush=True)
