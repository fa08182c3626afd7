"""The printable parts, in millimetres. x runs across, y away from the viewer of the front, and z up."""

from dataclasses import dataclass

from manifold3d import CrossSection, JoinType, Manifold

from gazelet_firmware.formats import strip_dimensions as card

# Hole spacings from Raspberry Pi's mechanical drawings.
PI_HOLES_MM = {"zero": (58.0, 23.0), "full": (58.0, 49.0)}
CAMERA_HOLES_MM = {"module": (21.0, 12.5), "global-shutter": (30.0, 30.0)}
SCREW_HOLES_MM = {"module": 2.2, "global-shutter": 2.7, "pi": 2.2}  # the Pi's screws cut their thread
WALL_MM = 3.0
WIDTH_MM = 68.0
STANDOFF_MM = 3.0
CAMERA_FOOT_MM = 18.0  # below the lowest holes, for the ribbon's bend
RIBBON_MM = (19.0, 4.0)


@dataclass(frozen=True)
class Sizes:
    monitor_mm: float = 20.0  # thickness at the top edge
    lip_mm: float = 6.0  # how far the hook comes down over the bezel
    down_deg: float = 10.0  # the camera's tilt on the monitor
    up_deg: float = 20.0  # and on the desk
    pi: str = "zero"
    camera: str = "module"
    rim_mm: float = 3.0  # thickness of the spectacles' top rim
    hooks_apart_mm: float = 64.0


def box(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Manifold:
    return Manifold.cube((x[1] - x[0], y[1] - y[0], z[1] - z[0])).translate((x[0], y[0], z[0]))


def board_plate(holes_mm: tuple[float, float], screw_mm: float, width_mm: float, foot_mm: float) -> Manifold:
    """An upright plate from y = 0 back, with four drilled stand-offs in front."""
    across, up = holes_mm
    plate = box((-width_mm / 2, width_mm / 2), (0, WALL_MM), (0, foot_mm + up + 5))
    for x in (-across / 2, across / 2):
        for z in (foot_mm, foot_mm + up):
            plate += _pin(screw_mm + 2.2, WALL_MM + STANDOFF_MM).translate((x, WALL_MM, z))
            plate -= _pin(screw_mm, 3 * WALL_MM).translate((x, WALL_MM + 1, z))
    return plate


def camera_plate(sizes: Sizes) -> Manifold:
    holes = CAMERA_HOLES_MM[sizes.camera]
    plate = board_plate(holes, SCREW_HOLES_MM[sizes.camera], holes[0] + 11, CAMERA_FOOT_MM)
    return plate - box((-RIBBON_MM[0] / 2, RIBBON_MM[0] / 2), (-1, 9), (4, 4 + RIBBON_MM[1]))


def on_monitor(part: Manifold, sizes: Sizes) -> Manifold:
    """From the camera plate's frame to the mount's, whose origin is the monitor's top front edge."""
    return part.rotate((sizes.down_deg, 0, 0)).translate((0, 0, 1))


def behind_monitor(part: Manifold, sizes: Sizes) -> Manifold:
    """From the Pi plate's frame to the mount's."""
    return part.rotate((180, 0, 0)).translate((0, sizes.monitor_mm + WALL_MM, WALL_MM))


def monitor_mount(sizes: Sizes) -> Manifold:
    """Hooks over the top edge, with the camera above it and the Pi behind as a counterweight."""
    across = (-WIDTH_MM / 2, WIDTH_MM / 2)
    hook = box(across, (-WALL_MM, sizes.monitor_mm + WALL_MM), (0, WALL_MM))
    hook += box(across, (-WALL_MM, 0), (-sizes.lip_mm, WALL_MM))
    mount = hook + behind_monitor(pi_plate(sizes), sizes) + on_monitor(camera_plate(sizes), sizes)
    return mount - box((-99, 99), (0, sizes.monitor_mm), (-200, 0))


def desk_stand(sizes: Sizes) -> Manifold:
    """Stands under the screen and looks up, with the Pi lying behind the camera."""
    base = pi_plate(sizes, foot_mm=38).rotate((-90, 0, 0)).translate((0, 0, WALL_MM))
    return base + camera_plate(sizes).rotate((-sizes.up_deg, 0, 0)).translate((0, 4, 2.5))


def pi_plate(sizes: Sizes, foot_mm: float = 16.0) -> Manifold:
    return board_plate(PI_HOLES_MM[sizes.pi], SCREW_HOLES_MM["pi"], WIDTH_MM, foot_mm)


def strip_clip(sizes: Sizes) -> Manifold:
    """A stiff back for the paper strip and its raised mark, with two hooks for the spectacles' rim.

    The paper lies on y = 0, centred on the origin. The back is smaller, so the camera sees only paper.
    """
    sheet, inset, hook_width, hook_depth = 1.2, 0.5, 6.0, 6.0
    half_width, top = card.WIDTH_MM / 2 - inset, card.HEIGHT_MM / 2
    bottom = inset - top
    clip = box((-half_width, half_width), (0, sheet), (bottom, top - inset))

    knee = (-card.MARK_RAISE_MM, top + card.RAMP_RISE_MM)
    paper = [(0.0, bottom), (0.0, top), knee, (knee[0], knee[1] + card.FLAG_MM - inset)]
    in_front = CrossSection([[*paper, (-99, paper[-1][1]), (-99, bottom)]])
    behind = in_front.offset(sheet, JoinType.Miter) - in_front
    tab = (
        behind.extrude(card.FLAG_MM - 2 * inset)
        .rotate((90, 0, 90))
        .translate((inset - card.FLAG_MM / 2, 0, 0))
    )
    clip += tab ^ box((-99, 99), (knee[0], sheet), (bottom, paper[-1][1]))

    gap = sheet + sizes.rim_mm
    for x in (-sizes.hooks_apart_mm / 2, sizes.hooks_apart_mm / 2):
        across = (x - hook_width / 2, x + hook_width / 2)
        clip += box(across, (0, gap + sheet), (bottom + hook_depth, bottom + hook_depth + 2))
        clip += box(across, (gap, gap + sheet), (bottom, bottom + hook_depth + 2))
        clip += box(across, (gap - 0.4, gap + sheet), (bottom, bottom + 1))  # a barb that holds under the rim
    return clip


def _pin(diameter_mm: float, length_mm: float) -> Manifold:
    """A cylinder from the origin toward -y."""
    return Manifold.cylinder(length_mm, diameter_mm / 2, circular_segments=24).rotate((90, 0, 0))


PARTS = {"monitor-mount": monitor_mount, "desk-stand": desk_stand, "strip-clip": strip_clip}
