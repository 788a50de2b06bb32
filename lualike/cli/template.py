"""The program's command line, with a {name} where each column's value goes."""

import re
from typing import Any

from .columns import Columns, values_of


class Template:
    """Values are put in once and never read again, so one that holds braces or spaces stays as it is."""

    def __init__(self, words: list[str], columns: Columns) -> None:
        self.words, self.columns = words, columns
        self.slot = re.compile(r"\{(" + "|".join(map(re.escape, columns)) + r")\}")
        used = {name for word in words for name in self.slot.findall(word)}
        for name in columns:
            if name not in used:
                raise ValueError(
                    f"the command never uses the column {name}: put {{{name}}} in it, or drop the column"
                )

    def fill(self, point: Any) -> list[str]:
        values = values_of(point, self.columns)
        return [self.slot.sub(lambda slot: str(values[slot[1]]), word) for word in self.words]
