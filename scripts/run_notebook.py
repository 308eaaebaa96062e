"""Run a notebook's cells without Jupyter, and make each cell's display as Jupyter would.

Usage: python scripts/run_notebook.py NOTEBOOK
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path


def displays(notebook: Path) -> Iterator[str | bytes]:
    """The picture, HTML or text of each cell that ends in a value."""
    names = {"__name__": "__main__"}
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            code = ast.parse("".join(cell["source"]))
            last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
            exec(compile(code, cell["id"], "exec"), names)
            if last and (value := eval(compile(ast.Expression(last.value), cell["id"], "eval"), names)) is not None:
                forms = (getattr(value, form, None) for form in ("_repr_png_", "_repr_html_", "__repr__"))
                yield next(filter(None, forms))()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"The notebook ran, and showed {len(list(displays(Path(sys.argv[1]))))} results.")
