"""Figures 8, 10 and 11 of Piratla and Jayasumana (2002) on the simulator, beside the published values.

    python -m tools.accuracy.paper

"A neural network based real-time gaze tracker", Journal of Network and Computer Applications 25.
"""

import argparse
from math import nan
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gazelet.analysis.evaluation import WINDOW_SIDES_PX
from gazelet.cli.progress import counted
from gazelet.simulator.rig import StripKind
from tools.accuracy.paper_protocol import HeldOutLandmarks, run_experiment

TRACKERS: dict[str, tuple[str, StripKind]] = {
    "strip-classic": ("strip-classic", "flat"),
    "strip, flat": ("strip", "flat"),
    "strip, raised mark": ("strip", "marked"),
}
USERS = {"A": "9 regions and a far set", "B": "9 regions", "C": "6 regions"}
FEATURES = ("pupil x", "pupil y", "upper lid", "lower lid")
# From a scan, in which the right upper lid's mean has lost a digit and one of A's shares is illegible.
PUBLISHED_ERRORS = {
    "Left": ("1.32 ± 0.58", "1.67 ± 0.70", "1.60 ± 0.68", "1.30 ± 0.59"),
    "Right": ("1.57 ± 0.70", "1.75 ± 0.71", "1.7 ± 0.75", "1.25 ± 0.64"),
}
PUBLISHED = "published, real people"
PUBLISHED_SHARES = {"A": [0.84, 0.95, nan, 1.0], "B": [0.78, 0.96, 0.98, 0.98], "C": [0.72, 0.79, 0.82, 0.9]}
STYLES = ("ko--", "C1s-", "C0^-", "C2D-")

Shares = dict[str, dict[str, list[float]]]  # by tracker, then user


def print_feature_errors(findings: dict[str, list[HeldOutLandmarks]]) -> None:
    errors = {
        name: np.concatenate([one.feature_errors_px for one in runs]) for name, runs in findings.items()
    }
    print(f"| Figure 8: absolute error, px (mean ± SD) | Published | {' | '.join(errors)} |")
    print("|---|--:|" + "--:|" * len(errors))
    for side, (eye, published) in enumerate(PUBLISHED_ERRORS.items()):
        for index, feature in enumerate(FEATURES):
            columns = (each[:, side, index] for each in errors.values())
            cells = " | ".join(f"{np.nanmean(column):.2f} ± {np.nanstd(column):.2f}" for column in columns)
            print(f"| {eye} {feature} | {published[index]} | {cells} |")
    print(f"| Eyes found | | {' | '.join(f'{np.isfinite(each).mean():.0%}' for each in errors.values())} |")


def print_window_shares(shares: Shares) -> None:
    sides = " | ".join(f"{side} x {side}" for side in WINDOW_SIDES_PX)
    print(f"| Figure 10: user | Tracker | {sides} | Failure |")
    print("|---|---|" + "--:|" * (len(WINDOW_SIDES_PX) + 1))
    for user, coverage in USERS.items():
        for name, by_user in shares.items():
            row = [*by_user[user], 1 - by_user[user][-1]]
            cells = " | ".join("illegible" if np.isnan(share) else f"{share:.0%}" for share in row)
            print(f"| {user}: {coverage} | {name} | {cells} |")


def save_plot(path: Path, shares: Shares) -> None:
    figure = Figure(figsize=(9.6, 3.7), dpi=100, layout="constrained")
    panels = figure.subplots(1, len(USERS), sharey=True)
    for panel, (user, coverage) in zip(panels, USERS.items(), strict=True):
        for style, (name, by_user) in zip(STYLES, shares.items(), strict=True):
            percents = 100 * np.array(by_user[user])
            known = np.isfinite(percents)
            label = name if name == PUBLISHED else f"{name} (simulated)"
            panel.plot(np.array(WINDOW_SIDES_PX)[known], percents[known], style, label=label, markersize=5)
        panel.set(title=f"User {user}: {coverage}", xlabel="Window side, px", xticks=WINDOW_SIDES_PX)
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="Points inside the window, %", ylim=(0, 103))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--people", type=int, default=3)
    parser.add_argument("--turn-deg", type=float, default=0.5, help="the most that a head turns each way")
    parser.add_argument("--plot", type=Path, default=Path(__file__).parents[2] / "docs/images/windows.png")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.people)
    findings = {
        name: [run_experiment(*tracker, seed, options.turn_deg) for seed in counted(seeds, name, len(seeds))]
        for name, tracker in TRACKERS.items()
    }
    shares = {PUBLISHED: PUBLISHED_SHARES} | {
        name: {user: np.mean([one.window_shares[user] for one in runs], axis=0).tolist() for user in USERS}
        for name, runs in findings.items()
    }
    print(f"Simulated: {len(seeds)} people, 100 points each, heads turned by up to {options.turn_deg:g}°.\n")
    print_feature_errors(findings)
    print()
    print_window_shares(shares)
    save_plot(options.plot, shares)


if __name__ == "__main__":
    main()
