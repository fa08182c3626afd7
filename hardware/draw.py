"""Draw the pictures in hardware/pictures from the parts themselves."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import parts
from make_stl import facets
from manifold3d import Manifold
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from parts import Sizes, box

PICTURES = Path(__file__).with_name("pictures")
PLASTIC, BOARD, DARK = "#e8a04c", "#3f9c5a", "#555b63"
PIXELS = 560


def render(axes: Axes, solids: list[tuple[Manifold, str]], turn_deg: float, tilt_deg: float) -> None:
    """An orthographic view with a depth buffer, which matplotlib's own 3-D axes lack."""
    tables = [facets(solid.rotate((0, 0, turn_deg)).rotate((tilt_deg, 0, 0))) for solid, _ in solids]
    points = np.concatenate([table["corners"] for table in tables]).reshape(-1, 3)[:, ::2]
    low, size = points.min(axis=0) - 2, np.ptp(points, axis=0) + 4
    scale = PIXELS / size.max()
    z, x = np.mgrid[: int(size[1] * scale), : int(size[0] * scale)] / scale
    x, z = x + low[0], z + low[1]
    picture, nearest = np.ones((*x.shape, 3)), np.full(x.shape, np.inf)
    for table, (_, colour) in zip(tables, solids, strict=True):
        for normal, corners, _ in table[table["normal"][:, 1] < -1e-3]:
            inside = np.ones(x.shape, bool)
            for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
                inside &= (end[0] - start[0]) * (z - start[2]) >= (end[2] - start[2]) * (x - start[0])
            depth = (normal @ corners[0] - normal[0] * x - normal[2] * z) / normal[1]
            inside &= depth < nearest
            nearest[inside] = depth[inside]
            picture[inside] = np.array(to_rgb(colour)) * (0.68 + 0.32 * normal @ (-0.45, -0.5, 0.74))
    axes.imshow(picture, origin="lower", extent=(low[0], low[0] + size[0], low[1], low[1] + size[1]))
    axes.axis("off")


def label(axes: Axes, text: str, at: tuple[float, float], place: tuple[float, float]) -> None:
    axes.annotate(text, at, place, fontsize=9, ha="center", arrowprops={"arrowstyle": "-", "linewidth": 0.7})


def draw_parts(sizes: Sizes) -> None:
    figure, row = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
    for axes, (name, build) in zip(row, parts.PARTS.items(), strict=True):
        render(axes, [(build(sizes), PLASTIC)], -140 if name == "strip-clip" else -50, 22)
        axes.set_title(name)
    figure.savefig(PICTURES / "parts.png", dpi=80)


def draw_assembly(sizes: Sizes) -> None:
    def camera(part: Manifold) -> Manifold:
        return parts.on_monitor(part.translate((0, -parts.STANDOFF_MM, parts.CAMERA_FOOT_MM)), sizes)

    pi = box((-32.5, 32.5), (-4.5, -3), (12.5, 42.5))
    solids = [
        (parts.monitor_mount(sizes), PLASTIC),
        (box((-60, 60), (0, sizes.monitor_mm), (-70, 0)), "#c9ced6"),
        (camera(box((-12.5, 12.5), (-1.2, 0), (-9.5, 14.5))), BOARD),
        (camera(box((-5, 5), (-9, -1.2), (-5, 5))), DARK),
        (parts.behind_monitor(pi, sizes), BOARD),
    ]
    figure, (front, side, back) = plt.subplots(1, 3, figsize=(10, 3.8), layout="constrained")
    render(front, solids, -30, 15)
    render(side, solids, -90, 0)
    render(back, solids, -150, 15)
    front.set_title("from the front")
    side.set_title("from the side")
    back.set_title("from behind")
    label(side, "camera,\n4 M2 screws", (-13, 18), (-42, 22))
    label(side, "ribbon through\nthe slot", (2, 8), (36, 20))
    label(side, "Pi, 4 M2.5\nscrews", (27, -25), (52, -25))
    label(side, "screen", (0, -40), (-30, -40))
    side.set_xlim(-62, 70)
    figure.savefig(PICTURES / "assembly.png", dpi=80)


if __name__ == "__main__":
    draw_parts(Sizes())
    draw_assembly(Sizes())
