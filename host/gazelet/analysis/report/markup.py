"""The parts that a report and a study's page share. All text is escaped, and a page has no script."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from gazelet.analysis.evaluation import Evaluation
from gazelet.analysis.report import drawings, quality
from gazelet.records.drift_checks import drift_checks
from gazelet.storage.gaze_log import GazeLog

NONE = "\N{EN DASH}"
MAX_LISTED_CHECKS = 500


def fill(template: str, **parts: str) -> str:
    return Template(files(__package__).joinpath(template).read_text("utf-8")).substitute(parts)


def page(title: str, facts: Iterable[str], styles: str, body: str) -> str:
    line = " · ".join(filter(None, facts))
    return fill("frame.html", title=escape(title), facts=escape(line), styles=styles, body=body)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "<table>" + line("th", headings) + "".join(line("td", row) for row in rows) + "</table>"


def angle(log: GazeLog, length_px: float, decimals: int = 2) -> str:
    scale = quality.degrees_per_px(log)
    return f"{length_px * scale:.{decimals}f}°" if scale else f"{length_px:.1f} px"


def mean_error(found: Evaluation) -> str:
    return f"{found.mean.px:.0f} px" if found.mean.deg is None else f"{found.mean.deg:.2f}°"


def drift_table(log: GazeLog) -> str:
    """Empty where the log has no drift checks."""
    checks = drift_checks(log.markers)
    rows = [
        (
            drawings.clock(max(check.time_s - log.times_s[0], 0)),
            f"{check.x_px:.0f}, {check.y_px:.0f}",
            angle(log, check.error_px) if check.valid else "no gaze",
            f"{check.dx_px:+.0f}, {check.dy_px:+.0f} px" if check.valid else NONE,
            "yes" if check.corrected else "no",
        )
        for check in checks[:MAX_LISTED_CHECKS]
    ]
    note = f"<p>The first {len(rows)} of {len(checks):,}.</p>" * (len(rows) < len(checks))
    return table(("Time", "Point", "Error", "Right, down", "Corrected"), rows) + note if rows else ""
