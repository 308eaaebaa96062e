"""Bring each language's messages.po into step with the templates and the code. New messages are left empty.

Usage: python scripts/update_catalogs.py [FOLDER]

FOLDER is a home's `locale`, whose corrections then become the shipped translations.
"""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

import kalbhav
from kalbhav.advice.codes import Fault, Verdict
from kalbhav.advice.english import SENTENCES
from kalbhav.answers.language.catalogs import LANGUAGES, SOURCE_LANGUAGE
from kalbhav.answers.language.review import corrections_so_far, shipped_catalog
from kalbhav.names.po_files import open_catalog, revise_catalog, write_catalog

TRANSLATED = [code for code in LANGUAGES if code != SOURCE_LANGUAGE]
_TEMPLATES = "**/templates/*.html"
_METHODS = [("answers/**.py", "python"), ("web/**.py", "python"), (_TEMPLATES, "jinja2.ext:babel_extract")]
_KEYWORDS = {**DEFAULT_KEYWORDS, "say": None, "say_n": (1, 2)}
# The pages never show these, or say them in their own words.
_UNSAID = (Fault.OUT_OF_RANGE, Fault.ONE_QUANTITY, Verdict.ADVISED)


def extract_messages() -> dict[str | tuple[str, ...], list[str]]:
    """Each message, or its singular and plural, with the files that use it."""
    used: dict[str | tuple[str, ...], list[str]] = {}
    options = {_TEMPLATES: {"silent": "false", "newstyle_gettext": "true"}}
    for path, _, message, *_ in extract_from_dir(Path(kalbhav.__file__).parent, _METHODS, options, _KEYWORDS):
        used.setdefault(message, []).append(Path(path).as_posix())
    for code, sentence in SENTENCES.items():
        if code not in _UNSAID:
            used.setdefault(sentence, []).append("advice/english.py")
    return used


def main(corrections: Path | None = None) -> None:
    template = Catalog()
    for message, paths in extract_messages().items():
        template.add(message, locations=[(path, None) for path in dict.fromkeys(paths)])
    for code in TRANSLATED:
        path = shipped_catalog(code, "sentence")
        catalog = open_catalog(path)
        catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
        write_catalog(path, catalog)
        for kind, corrected in corrections_so_far(corrections, code).items() if corrections else ():
            if corrected:
                revise_catalog(shipped_catalog(code, kind), corrected, adding=kind != "sentence")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
