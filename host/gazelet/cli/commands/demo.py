"""Run the whole product on a simulated person, with no hardware."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gazelet.analysis.error_map import save_error_map
from gazelet.analysis.evaluation import evaluate
from gazelet.calibration.display import CancelledError
from gazelet.calibration.learning import add_session, learn
from gazelet.calibration.plans import calibration_plan, validation_plan
from gazelet.calibration.procedure import trained_places
from gazelet.cli.open_display import ProgressDisplay, find_monitor
from gazelet.cli.options import MethodOption, MonitorOption
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.cli.progress import progress
from gazelet.cli.results import describe_error, describe_evaluation, describe_training
from gazelet.client.client import connect
from gazelet.simulator.rig import WIDE_SCREEN
from gazelet.sources.emulator import Emulator
from gazelet.sources.simulated import SimulatedSource, rig_for
from gazelet.training.samples import SampleSet
from gazelet_firmware.formats.method_table import METHOD_TABLE, METHODS, follows_head

FRAME_RATE = 15.0  # drawing the person is most of the demo's work


def command(
    method: MethodOption = None,
    seed: Annotated[int, typer.Option(min=0, help="Which simulated person.")] = 0,
    picture: Annotated[Path, typer.Option(help="Where the map of errors goes.")] = Path("gazelet-demo.png"),
    window: Annotated[
        bool, typer.Option("--window", help="Show calibration, live view and pointer on the screen instead.")
    ] = False,
    monitor: MonitorOption = None,
    force: ForceOption = False,
) -> None:
    require_replaceable(None if window or monitor else picture, "a map of errors", force)
    method = method or METHODS[0]
    moving, rig = follows_head(method), rig_for(method)
    plan_name = METHOD_TABLE[method].demo_plan
    _say("Starting an emulated device. The first run compiles its kernels, which takes half a minute.")
    if window or monitor:
        source = SimulatedSource.from_seed(seed, replace(rig, screen=WIDE_SCREEN))
    else:
        source = SimulatedSource.from_seed(seed, rig, frame_rate=FRAME_RATE, live=False)
    source.simulator.head_motion = "free" if moving else "still"
    if source.live:
        _show_windows(source, method, monitor, plan_name, moving)
        return
    with progress("Starting"):
        emulator = Emulator(source)
    with emulator, connect(emulator.port, method=method) as client:
        display, plan = ProgressDisplay(client, rig.screen), calibration_plan(plan_name, head_movement=moving)
        head = "moving" if moving else "still"
        _say(
            f"Calibrating over {emulator.port}: {plan.duration_s:.0f} simulated seconds, with a {head} head."
        )
        sample_set = add_session(SampleSet(method, rig.screen, ()), display.show(plan, rig.screen))
        with progress("Training"):
            learned = learn(sample_set)
        _say(describe_training(learned.training))
        client.install(learned.profile)
        _say(f"Uploaded the model ({len(learned.profile.model)} bytes). Streaming its gaze on fresh targets.")
        collected = display.show(validation_plan(trained_places(learned)), rig.screen)
    evaluation = evaluate(collected, rig.screen, rig.distance_mm)
    heading = f"Simulated person, fresh targets: mean error {describe_error(evaluation.mean)}"
    save_error_map(picture, evaluation, heading)
    _say(f"\n{describe_evaluation(evaluation)}\n\n{heading}. Saved {picture}")


def _show_windows(
    source: SimulatedSource, method: str, monitor: str | None, plan_name: str, moving: bool
) -> None:
    source.read(0)  # it compiles now, and not while the host waits for an answer
    with Emulator(source) as emulator, connect(emulator.port, method=method) as client:
        chosen = find_monitor(client, monitor)
        from gazelet.ui.tour import WORD, show_tour

        with suppress(CancelledError):
            evaluation, typed = show_tour(client, chosen, plan_name, moving)
            _say(f"{describe_evaluation(evaluation)}\n\nThe simulated person meant {WORD} and typed {typed}.")


def _say(text: str) -> None:
    print(text, flush=True)
