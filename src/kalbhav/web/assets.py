"""The few files that every page shares."""

import hashlib
import json
from functools import cache
from pathlib import Path

from kalbhav.answers.language.catalogs import Language

WORKER = "sw.js"  # it must lie at the root to control every page
MANIFEST = "app.webmanifest"  # one in each language's folder
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
THEME_COLOUR = "#14532d"
# Without `frame-ancestors`, which only a header can carry.
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'"
)


@cache
def assets() -> dict[str, bytes]:
    """By their paths from the site's root."""
    files = sorted(Path(__file__).with_name("static").iterdir())
    return {path.name if path.name == WORKER else f"static/{path.name}": path.read_bytes() for path in files}


@cache
def assets_version() -> str:
    """Goes in each asset's URL, so that a phone fetches it once."""
    return hashlib.sha256(b"".join(assets().values())).hexdigest()[:8]


def manifest(language: Language) -> bytes:
    icons = [
        {"src": f"../static/icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png"} for size in (192, 512)
    ]
    _ = language.say
    document = {
        "name": _("kalbhav"),
        "description": _("Mandi prices for the next four weeks"),
        "lang": language.code,
        "start_url": "../",  # also the app's identity, which the languages must share
        "scope": "../",
        "display": "standalone",
        "background_color": "#ffffff",
        "theme_color": THEME_COLOUR,
        "icons": icons,
    }
    return json.dumps(document, ensure_ascii=False).encode()
