"""Where each page lies. The server and the static site use the same paths."""

import hashlib
import re
from functools import lru_cache

SEPARATOR = "_"  # joins two slugs, and is in none
_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9]+(-[a-z0-9]+)*")  # Windows reserves those names
_LONGEST = 60


@lru_cache(maxsize=1 << 17)
def slug(key: str) -> str:
    """A permanent key as a piece of a URL that is also a safe file name on any system.

    A plain key stands for itself. Any other gets a digest, which keeps apart keys that differ only in case or signs.
    """
    if len(key) <= _LONGEST and _PLAIN.fullmatch(key):
        return key
    words = "-".join(re.findall("[a-z0-9]+", key.lower()))
    return f"{words[: _LONGEST - 10] or 'x'}--{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def joined(*keys: str) -> str:
    return SEPARATOR.join(map(slug, keys))


def way_up(path: str) -> str:
    """From a page, given as its path within a language, to that language's folder. Links are relative, so that a site
    works from a sub-folder of any host."""
    return "../" * path.count("/")
