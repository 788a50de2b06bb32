"""The program's command line, with a {name} where each column's value goes."""

import re
from itertools import pairwise

from ...model.conditions import WHEN
from ...run.outcomes import Point
from ..columns import Columns, values_of
from ..summary import say


class Template:
    """Values are put in once and never read again, so one that holds braces or spaces stays as it is."""

    def __init__(self, words: list[str], columns: Columns) -> None:
        self.words, self.columns = words, columns
        self.slot = re.compile(r"(?<!\$)\{(" + "|".join(map(re.escape, [*columns, "trial"])) + r")\}")
        used = {name for word in words for name in self.slot.findall(word)}
        for name in columns:
            if name not in used:
                shells = f" (${{{name}}} is left for a shell)" * any(f"${{{name}}}" in word for word in words)
                raise ValueError(
                    f"the command never uses the column {name}{shells}: put {{{name}}} in it, or drop it"
                )
        for option, word in pairwise(words):
            self.check_leaving_out(option, word)

    def check_leaving_out(self, option: str, word: str) -> None:
        """An argument that goes missing leaves its option behind, and may take a whole script with it."""
        names = [name for name in self.slot.findall(word) if isinstance(self.columns.get(name), WHEN)]
        if not names or not re.fullmatch(r"--?\w[\w.-]*", option):
            return
        slot = f"{{{names[0]}}}"
        if re.fullmatch("-[a-z]*c", option) and " " in word:
            raise ValueError(
                f"the whole script would be left out when {names[0]} is inactive: "
                f"hand it the value as an argument, as in sh -c './run \"$@\"' sh {slot}"
            )
        if not word.startswith("-"):
            say(f"When {names[0]} is inactive, {option} stays. To drop both, write {option}={word}.")

    def fill(self, point: Point, trial: int) -> list[str]:
        """An argument that holds an inactive column, or is only an empty value, is left out."""
        values = {"trial": trial} if "trial" not in self.columns else {}
        values |= values_of(point, self.columns)
        filled = []
        for word in self.words:
            if values.keys() >= set(self.slot.findall(word)):
                text = self.slot.sub(lambda slot: str(values[slot[1]]), word)
                filled += [text] if text or not word else []
        if not filled:
            raise ValueError(f"nothing is left of the command at {values_of(point, self.columns)}")
        return filled
