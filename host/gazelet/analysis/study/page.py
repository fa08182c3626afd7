"""A study's page. It keeps each log's drawings and fixations' places, and never the log."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from math import isnan
from pathlib import Path
from statistics import median

import numpy as np

from gazelet.analysis.report import drawings
from gazelet.analysis.report.markup import NONE, angle, drift_table, mean_error, page, table
from gazelet.analysis.study.stimuli import Stimulus
from gazelet.analysis.study.tables import Participant, Viewing
from gazelet.screen import Screen
from gazelet.storage.gaze_log import Numbers

# With more than these, a browser is slow to open the page. The tables have everything.
MAX_GROUPS = 200
MAX_DRAWN_VIEWINGS = 600
MAX_OPEN_VIEWINGS = 60
MAX_NAMED_TRIALS = 8
SMALL_HEAT_CELLS = 128
HEADINGS = (
    "Participant",
    "Trials",
    "Accuracy",
    "At calibration",
    "Precision",
    "Data loss",
    "Drifted",
    "Worst drift check",
)


@dataclass
class Group:
    """The trials that showed one picture or, without a picture, that have one name."""

    stimulus: Stimulus
    trial_names: dict[str, None] = field(default_factory=dict)
    participants: set[str] = field(default_factory=set)
    places: list[Numbers] = field(default_factory=list)
    drawings: list[str] = field(default_factory=list)


class StudyPage:
    def __init__(self, name: str, screen: Screen, participant_count: int) -> None:
        self._name, self._screen = name, screen
        self._drawn_each = max(MAX_DRAWN_VIEWINGS // participant_count, 1)
        self._groups: dict[tuple[Stimulus, str], Group] = {}
        self._backdrops: dict[Path, str] = {}
        self._people: list[Sequence[str]] = []
        self._checks: list[str] = []
        self.trial_count = 0

    def add(self, person: Participant) -> None:
        self._people.append(_summary(person))
        self.trial_count += len(person.viewings)
        if checks := drift_table(person.log):
            self._checks.append(
                f"<details><summary>Drift checks of {escape(person.name)}</summary>{checks}</details>"
            )
        for viewing in person.viewings:
            stimulus, trial = viewing.stimulus, viewing.trial
            key = stimulus, "" if stimulus.picture else trial.name
            group = self._groups.setdefault(key, Group(stimulus))
            group.trial_names[trial.name] = None
            group.participants.add(person.name)
            group.places.append(drawings.places_of(viewing.fixations))
            if trial.order <= self._drawn_each:
                group.drawings.append(self._draw(person, viewing, group.places[-1]))
            picture = stimulus.picture
            if picture and picture not in self._backdrops and len(self._groups) <= MAX_GROUPS:
                self._backdrops[picture] = drawings.backdrop(picture, self._screen)

    def render(self) -> str:
        groups, screen = list(self._groups.values()), self._screen
        classes = {picture: f"stimulus-{number}" for number, picture in enumerate(self._backdrops)}
        styles = "".join(
            f".{classes[picture]} {{ --backdrop: url({url}); }}" for picture, url in self._backdrops.items()
        )
        facts = (
            _count(len(self._people), "participant"),
            _count(self.trial_count, "trial"),
            f"{screen.width_px} \N{MULTIPLICATION SIGN} {screen.height_px} px",
            f"the first {MAX_GROUPS} of {len(groups):,} stimuli are drawn" * (len(groups) > MAX_GROUPS),
        )
        people = (
            f"<section><h2>Data quality</h2>{table(HEADINGS, self._people)}"
            "<p>Accuracy is from the log's own targets. Precision, data loss and the share of drifted gaze "
            f"are within trials.</p>{''.join(self._checks)}</section>"
        )
        sections = [
            self._section(group, classes[group.stimulus.picture] if group.stimulus.picture else "")
            for group in groups[:MAX_GROUPS]
        ]
        return page(f"Gaze study: {self._name}", facts, styles, "\n".join((people, *sections)))

    def _draw(self, person: Participant, viewing: Viewing, places: Numbers) -> str:
        trial, count = viewing.trial, len(places)
        note = _count(count, "fixation")
        if count > drawings.MAX_PATH_FIXATIONS:
            note += f", the first {drawings.MAX_PATH_FIXATIONS} in the path"
        order = f" (no. {trial.order})" * (trial.name != str(trial.order))  # a name may come twice
        return (
            f"<div><p><b>{escape(person.name)}</b>, trial {escape(trial.name)}{order}: {note}</p>"
            f"{drawings.heat_map(self._screen, places, (), SMALL_HEAT_CELLS)}"
            f"{drawings.scan_path(self._screen, viewing.fixations, (), trial.start_s)}</div>"
        )

    def _section(self, group: Group, style: str) -> str:
        names, regions, places = list(group.trial_names), group.stimulus.regions, np.concatenate(group.places)
        title = f"Trial{'s' * (len(names) > 1)} {', '.join(names[:MAX_NAMED_TRIALS])}"
        title += " and others" * (len(names) > MAX_NAMED_TRIALS)
        title += group.stimulus.name and f": {group.stimulus.name}"
        drawn, seen = len(group.drawings), len(group.places)
        which = f" ({drawn} of {seen}: only each person's first {self._drawn_each} trials are drawn)"
        return (
            f'<section class="{style}"><h2>{escape(title)}</h2><div style="max-width: 860px">'
            f"{drawings.heat_map(self._screen, places, regions)}</div>{drawings.legend(regions)}"
            f"<p>{_count(len(places), 'fixation')} of {_count(len(group.participants), 'participant')}, "
            "from purple for few to yellow for most.</p>"
            f"<details{' open' * (self.trial_count <= MAX_OPEN_VIEWINGS)}>"
            f"<summary>Each trial's heat map and scan path{which * (drawn < seen)}</summary>"
            f'<div class="viewings">{"".join(group.drawings)}</div></details></section>'
        )


def _summary(person: Participant) -> Sequence[str]:
    log, viewings, accuracy = person.log, person.viewings, person.accuracy
    steps_px = [each.precision_px for each in viewings if not isnan(each.precision_px)]
    errors_px = [check.error_px for check in person.checks if check.valid]
    whole_s = sum(each.trial.duration_s for each in viewings)
    tracked_s = sum(each.tracked_s for each in viewings)
    drifted_s = sum(each.drifted_share * each.tracked_s for each in viewings)
    calibration_px = log.accuracy_before(viewings[0].trial.start_s)
    return (
        person.name,
        str(len(viewings)),
        mean_error(accuracy) if accuracy else NONE,
        angle(log, calibration_px) if calibration_px else NONE,
        angle(log, median(steps_px)) if steps_px else NONE,
        f"{1 - tracked_s / whole_s:.1%}" if whole_s else NONE,
        f"{drifted_s / tracked_s:.1%}" if tracked_s else NONE,
        angle(log, max(errors_px)) if errors_px else NONE,
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
