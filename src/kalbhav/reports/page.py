"""A report's page. Its template extends `report.html`: a `title`, and the blocks `lead`, `body` and `credit`."""

import math
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from kalbhav import __version__
from kalbhav.answers.credit import credit
from kalbhav.runtime.stored import explaining_unwritable, replacing


def figure(value: float | None, pattern: str = ",.0f") -> str:
    """A number for a table, or a dash where there is none."""
    return "–" if value is None or math.isnan(value) else format(value, f"z{pattern}").replace("-", "−")


def write_report(path: Path, package: str, template: str, **values: Any) -> None:
    """Render a template from the `templates` folder of `package`. All text is escaped."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("kalbhav.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure
    page = environment.get_template(template).render(version=__version__, credit=credit, **values)
    with explaining_unwritable(path), replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
