"""One XML element a line. No I/O."""

import html
import math
import re
from collections.abc import Mapping

Fields = Mapping[str, str | int | float]

MAX_LINE_BYTES = 8192
ELEMENT = re.compile(r'<(GET|SET)\s+ID="(\w{1,64})"(.*)/>', re.ASCII | re.DOTALL)
# Clients do not escape a marker, so a value runs to the quotation mark that could end it.
ATTRIBUTE = re.compile(r'\s*+([A-Z]\w{0,31})="(.*?)"(?=\s*+$|\s++[A-Z]\w{0,31}=")', re.ASCII | re.DOTALL)
ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
# PsychoPy splits a line at spaces and equals signs. An XML parser turns these back.
UNSAFE = re.compile(r"""[\s=<>&"']|[^\x00-\x7f]""")


def parse(line: bytes) -> tuple[str, str, dict[str, str]] | None:
    """The verb, the ID and the other attributes, or None for what is not a command in UTF-8."""
    try:
        element = ELEMENT.fullmatch(line.decode().strip())
    except UnicodeDecodeError:
        return None
    if not element:
        return None
    verb, name, rest = element.groups()
    attributes, at = {}, 0
    while attribute := ATTRIBUTE.match(rest, at):
        attributes[attribute[1]] = ENTITY.sub(lambda entity: html.unescape(entity[0]), attribute[2])
        at = attribute.end()
    return None if rest[at:].strip() else (verb, name, attributes)


def element(tag: str, fields: Fields) -> bytes:
    return f"<{tag} {''.join(f'{name}={_quoted(value)} ' for name, value in fields.items())}/>\r\n".encode()


def _quoted(value: str | int | float) -> str:
    if isinstance(value, float):
        return f'"{value if math.isfinite(value) else 0:.5f}"'
    if isinstance(value, int):
        return f'"{value:d}"'
    return '"' + UNSAFE.sub(lambda found: f"&#{ord(found[0])};", value) + '"'
