"""Install kalbhav into a new environment outside the checkout, and run the demo and the example notebook there.

Usage: python scripts/check_install.py wheel|git
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

CHECKOUT = Path(__file__).resolve().parents[1]
NOTEBOOK = CHECKOUT / "examples" / "from_export_to_advice.ipynb"
# Between them: templates and translations, the gazetteer, the migrated database, and the starter's files.
PAGES = {"/hi/": "मंडी", "/api/v1/markets": '"latitude":1', "/healthz": '"starter":true'}


def check(source: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    python = folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT], check=True)
    package = next(folder.glob("*.whl")) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    subprocess.run([*pip, "install", "--no-compile", package], check=True)
    if subprocess.run([python, "-c", "import torch"], capture_output=True).returncode == 0:
        sys.exit("The plain install has torch.")
    check_demo(python, folder)
    subprocess.run([python, CHECKOUT / "scripts" / "run_notebook.py", NOTEBOOK], cwd=folder, check=True)
    print(f"Installed from {source}, the demo works, with the starter, and so does the notebook.")


def check_demo(python: Path, folder: Path) -> None:
    demo = [python.with_name("kalbhav"), "--home", folder / "home", "demo", "--port", "0"]
    with subprocess.Popen(demo, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            for line in server.stdout:
                print(line, end="", file=sys.stderr)
                if address := re.search(r"Serving at (http://127\.0\.0\.1:\d+)", line):
                    break
            else:
                sys.exit("The demo ended before it served.")
            browser = build_opener(ProxyHandler({}))
            for path, wanted in PAGES.items():
                if wanted not in browser.open(address[1] + path, timeout=60).read().decode():
                    sys.exit(f"{path} lacks {wanted}.")
        finally:
            server.terminate()


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"]):
        sys.exit(__doc__)
    os.environ.pop("PYTHONPATH", None)  # through which the checkout could stand in for the install
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        check(sys.argv[1], Path(scratch))
