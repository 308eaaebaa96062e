"""An option that takes one value never drops another in silence."""

import sys
from collections import Counter
from typing import Any

from typer.core import TyperGroup, TyperOption

from kalbhav.runtime.errors import KalbhavError

# Two of these ask for two answers. Any other is overridden, as scripts expect.
_NAMES = ("--market", "--commodity", "--state", "--variety", "--language")


class CheckingRepeats(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            _check(command, rest)
        return name, command, rest


def _check(command: Any, words: list[str]) -> None:
    if isinstance(command, TyperGroup) and words and words[0] in command.commands:
        _check(command.commands[words[0]], words[1:])
    given = Counter(word.partition("=")[0] for word in words)
    for option in command.params:
        if isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
            flag, count = option.opts[0], sum(given[each] for each in option.opts)
            if count > 1 and flag in _NAMES:
                raise KalbhavError(f"`{command.name}` takes one {flag}, and was given {count}. Run it once for each.")
            if count > 1:
                print(f"{flag} is given {count} times. Only the last counts.", file=sys.stderr)
