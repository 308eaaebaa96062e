"""Writing settings.toml."""

import json
import re
import tomllib
from typing import Any

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import SECRET_SETTINGS, written_settings
from kalbhav.runtime.stored import replacing

_FIRST_FILE = """\
# kalbhav's settings. docs/settings.md lists the others. KALBHAV_<NAME> in the environment overrides any of them.

# What to fetch each night, such as ["Odisha", "West Bengal"]. An empty list means all.
states = []
commodities = []

# The language of the pages, until a visitor chooses another.
language = "en"

# Free: register at https://data.gov.in, sign in, and generate a key under My Account.
data_gov_key = ""

# Where each night's report goes, as Apprise URLs: ["mailtos://user:password@example.org", "tgram://bot_token/chat_id"]
report_to = []

# Where the watchlist's sheet goes each night, by language: { mr = ["tgram://bot_token/@channel"], en = [...] }
sheet_to = {}

# Fetch rain and temperature from Open-Meteo. Its free service is for non-commercial use only;
# for a paid plan, add weather_key.
weather = false
"""


def write_settings(home: Home, changes: dict[str, Any]) -> None:
    """Write the commented file if there is none. In one that exists, only the changed settings' lines are touched."""
    expected = written_settings(home) | changes
    text = home.settings.read_text(encoding="utf-8-sig") if home.settings.exists() else _FIRST_FILE
    for name, value in changes.items():
        line = f"{name} = {_toml(value)}"
        found = re.search(rf"^{name} *= *(\[[^]]*\]|.*)", text, re.MULTILINE)
        text = text[: found.start()] + line + text[found.end() :] if found else f"{line}\n{text}"
    if home.settings.exists() and not _says(text, expected):
        raise KalbhavError(f"{home.settings} is laid out in a way that `init` cannot change safely. Edit it yourself.")
    save_settings(home, text)


def save_settings(home: Home, text: str) -> None:
    with replacing(home.settings) as draft:
        draft.touch(mode=0o600)  # it will hold a key
        draft.write_text(text, encoding="utf-8")


def _says(text: str, expected: dict[str, Any]) -> bool:
    try:
        return tomllib.loads(text) == expected
    except tomllib.TOMLDecodeError:
        return False


def settings_without_secrets(home: Home) -> str:
    written = written_settings(home)
    lines = [f"{name} = {_toml(value)}\n" for name, value in written.items() if name not in SECRET_SETTINGS]
    return f"# From a backup, which leaves out {', '.join(SECRET_SETTINGS)}. Set those again.\n" + "".join(lines)


def _toml(value: Any) -> str:
    """Apart from tables, JSON's values are TOML's too."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(name)} = {_toml(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
