"""What the keyboard asks of its surroundings."""

from dataclasses import dataclass

from gazelet.keyboard.editor import Stroke
from gazelet.records.looks import Look


@dataclass(frozen=True)
class Say:
    text: str  # empty to stop


@dataclass(frozen=True)
class Call:
    pass


Event = Stroke | Say | Call | Look  # a look is one that a kept word has confirmed
