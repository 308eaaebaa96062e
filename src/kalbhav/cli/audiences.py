"""The commands in `--help`, grouped by who uses them."""

from typing import Any

from typer.core import TyperGroup

# A new command's name goes into one of these. Until then it is listed last, under _UNPLACED.
AUDIENCES = {
    "To begin": "demo import",
    "For a farmer or an adviser": "forecast explain season advise overview",
    "For a cooperative": "room trip watch sheet",
    "For the operator, to run the service": "init fetch check-services train daily status serve site translations",
    "For the operator, to keep the archive": "imports undo names places compact backup restore",
    "For a researcher": "export bench backtest backtest-season study",
}
_UNPLACED = "Other commands"


class ByAudience(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        left = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, left))
        for title, names in (AUDIENCES | {_UNPLACED: " ".join(left)}).items():
            commands = {name: left.pop(name) for name in names.split() if name in left}
            if commands:
                with formatter.section(title):
                    formatter.write_dl(
                        [(name.ljust(width), each.get_short_help_str(limit=200)) for name, each in commands.items()]
                    )
