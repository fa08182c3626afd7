"""List, use, rename, export, import and delete people's profiles."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from gazelet.cli.options import SourceOption
from gazelet.cli.overwrite import ForceOption, require_replaceable
from gazelet.client.client import Client, connect
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet.link.serial_port import find_ports
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, load_profile, load_samples, save_profile

command = typer.Typer(rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="The profile's name.")]
Force = Annotated[bool, typer.Option("--force", help="Even if the device's calibration has no copy here.")]


@command.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        list_profiles()


@command.command("list")
def list_profiles() -> None:
    """Show every profile. A star marks the current one."""
    names, current = profile_store.names(), profile_store.current_name()
    if not names:
        print("There are no profiles yet. Make one with `gazelet calibrate --profile NAME`.")
    for name in names:
        try:
            facts = _describe(load_profile(profile_store.path_of(name)))
        except GazeletError as error:
            facts = str(error)
        print(f"{'*' if name == current else ' '} {name:{max(map(len, names))}}  {facts}")


@command.command()
def use(name: Name, source: SourceOption = None, force: Force = False) -> None:
    """Make a profile the current one, and store it on the device if one is plugged in."""
    profile = load_profile(profile_store.existing_path(name))
    stored = False
    if source or find_ports():
        with connect(source, method=profile.method) as client:
            if not force:
                _require_copy(client)
            client.install(profile, **profile.area)
            stored = not client.local
    profile_store.make_current(name)
    print(f"{name} is the current profile" + (", and the device holds it." if stored else "."))


@command.command()
def forget(source: SourceOption = None, force: Force = False) -> None:
    """Remove the calibration from the plugged-in device, for one that others will use."""
    with connect(source) as client:
        if client.local:
            raise GazeletError(f"{source} stores no calibration: only a device on a serial port does.")
        if not force:
            _require_copy(client)
        client.uninstall()
    print("The device holds no calibration now.")


@command.command()
def rename(name: Name, new_name: Annotated[str, typer.Argument(help="Its new name.")]) -> None:
    """Give a profile another name."""
    profile_store.rename(name, new_name)
    print(f"Renamed {name} to {new_name}.")


@command.command()
def export(
    name: Name,
    file: Annotated[Path, typer.Argument(help="A new file.")],
    samples: Annotated[
        bool, typer.Option("--samples", help="With its samples, which hold small pictures of the eyes.")
    ] = False,
) -> None:
    """Copy a profile to a file, for another computer. Only with --samples can it be added to there."""
    path = profile_store.existing_path(name)
    if file.is_file():
        raise GazeletError(f"{file} exists already. Choose another name, or remove it.")
    profile = load_profile(path)
    portable = replace(profile, notes=profile.notes | {"area": {}})  # the desktop's layout stays behind
    save_profile(file, portable, load_samples(path) if samples else ())
    print(f"Exported {name} to {file}.")


@command.command()
def weights(
    name: Annotated[str, typer.Argument(help="A profile's name or file.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    file_format: Annotated[
        Literal["json", "npz", "c"] | None, typer.Option("--format", help="Left out: by the file's ending.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write a profile's quantized gaze network, with its scaling and test vectors, for another program."""
    from gazelet.training.dataset import read_model
    from gazelet.training.weights_export import FORMAT_OF_SUFFIX, export_weights  # loads numba

    path = profile_store.locate(name)
    file_format = file_format or FORMAT_OF_SUFFIX.get(out.suffix.lower())
    if not file_format:
        raise GazeletError(f"{out} does not end in .json, .npz or .h. Add --format json, npz or c.")
    require_replaceable(out, "a file of weights", force, [path])
    write_atomically(out, export_weights(read_model(load_profile(path).model), file_format))
    print(f"Wrote the weights of {name} to {out}.")


@command.command("import")
def import_profile(
    file: Annotated[Path, typer.Argument(help="An exported profile.")],
    name: Annotated[str | None, typer.Option(help="Left out: the file's name.")] = None,
) -> None:
    """Add a profile from a file."""
    profile, samples = load_profile(file), load_samples(file)
    path = profile_store.unused_path(name or file.stem)
    profile_store.save(path, profile, samples)
    print(f"Imported {path.stem}. Choose it with `gazelet profiles use`.")


@command.command()
def delete(name: Name) -> None:
    """Delete a profile for good, with its earlier copy, words, preferences and all that it has learned."""
    profile_store.delete(name)
    print(f"Deleted {name}. A device that holds it keeps it until `gazelet profiles forget`.")


def _require_copy(client: Client) -> None:
    if client.info.model_id and not client.stored_path():
        raise GazeletError(
            "The device holds a calibration that this computer has no copy of, which would be lost. "
            "Import its profile first, or use --force."
        )


def _describe(profile: Profile) -> str:
    screen, validation = profile.screen, profile.notes.get("validation")
    verdict = validation.get("verdict") if isinstance(validation, dict) else None
    size = f"{screen.width_px}x{screen.height_px}"
    facts = f"{profile.method:13}  {size:9}  {profile.created[:10]}  {verdict or 'not validated'}"
    return f"{facts}  {profile.monitor}".rstrip()
