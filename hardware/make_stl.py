"""Write the printable parts as STL files, sized for your monitor and spectacles."""

import argparse
import dataclasses
from pathlib import Path

import numpy as np
import numpy.typing as npt
from manifold3d import Manifold
from parts import CAMERA_HOLES_MM, PARTS, PI_HOLES_MM, Sizes

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
CHOICES = {"pi": list(PI_HOLES_MM), "camera": list(CAMERA_HOLES_MM)}
LIMITS = {
    "monitor_mm": (5, 80),
    "lip_mm": (2, 30),
    "down_deg": (0, 30),
    "up_deg": (0, 35),
    "rim_mm": (1, 8),
    "hooks_apart_mm": (24, 130),
}


def facets(part: Manifold) -> npt.NDArray[np.void]:
    mesh = part.simplify(0.001).to_mesh()
    corners = mesh.vert_properties[mesh.tri_verts][:, :, :3]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    table = np.zeros(len(corners), FACET)
    table["corners"] = corners
    table["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/stl"))
    for field in dataclasses.fields(Sizes):
        parser.add_argument(
            "--" + field.name.replace("_", "-"),
            type=type(field.default),
            default=field.default,
            choices=CHOICES.get(field.name),
            help="default: %(default)s",
        )
    given = vars(parser.parse_args())
    for name, (least, most) in LIMITS.items():
        if not least <= given[name] <= most:
            parser.error(f"--{name.replace('_', '-')} is {given[name]}, and must be from {least} to {most}")
    out = given.pop("out")
    out.mkdir(parents=True, exist_ok=True)
    for name, build in PARTS.items():
        part = build(Sizes(**given))
        table = facets(part)
        path = out / f"{name}.stl"
        path.write_bytes(b"gazelet, mm".ljust(80) + len(table).to_bytes(4, "little") + table.tobytes())
        print(f"{path}: {part.volume() / 1000:.1f} cm3")


if __name__ == "__main__":
    main()
