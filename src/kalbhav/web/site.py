"""The read-only pages as plain files. Only files that an earlier run listed as its own are replaced or removed."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path, PurePosixPath

from kalbhav.answers.addresses import SEPARATOR
from kalbhav.answers.catalog import Catalog, by_state
from kalbhav.answers.language.catalogs import check_language, load_languages
from kalbhav.answers.sharing import lasting_path
from kalbhav.answers.sheet.lines import listing_of
from kalbhav.release import live_release, overall_record
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import track
from kalbhav.runtime.settings import load_settings
from kalbhav.runtime.stored import replacing
from kalbhav.state.watchlist import Watched, read_watchlist
from kalbhav.web.assets import MANIFEST, assets, manifest
from kalbhav.web.pages import board, finding, forecast, notices, overview, season, sheet
from kalbhav.web.rendering import Page, Renderer

INVENTORY = ".kalbhav-site.json"
_FORMAT = 1


@dataclass(frozen=True)
class Written:
    files: int
    removed: int
    simulated: bool


def write_site(
    home: Home, out: Path, codes: Collection[str] = (), states: Collection[str] = (), commodities: Collection[str] = ()
) -> Written:
    wanted = set(map(check_language, codes))
    languages = {code: language for code, language in load_languages(home).items() if code in wanted or not wanted}
    release = live_release(home)
    if release is None:
        raise KalbhavError("No forecasts have been published yet. Run `kalbhav daily` first, or try `kalbhav demo`.")
    catalog, today, renderer = Catalog(release, states, commodities), clock.today(), Renderer(languages, static=True)
    default = check_language(load_settings(home).language)
    start = Page("languages", "index.html", {"default": default if default in languages else next(iter(languages))})

    # What the chosen states and commodities leave out is not missing from the market.
    watchlist = [each for each in read_watchlist(home) if not (states or commodities) or listing_of(catalog, each)]
    pages = dict(_pages(home, catalog, today, watchlist))
    shared = {f"{code}/{MANIFEST}": manifest(language) for code, language in languages.items()} | assets()
    shared["index.html"] = renderer.render(start, start.values["default"], catalog.outlook, today, root="")
    planned = {*shared, *(f"{code}/{path}" for code in languages for path in pages)}
    earlier = _read_inventory(out)
    if taken := next((name for name in sorted(planned - earlier) if (out / name).exists()), None):
        raise KalbhavError(
            f"{out / taken} was not written by kalbhav, and the site would replace it. Move it, or use another folder."
        )

    # Listed before they are written, so that a run that is cut short leaves nothing unlisted.
    _write_inventory(out, planned | earlier)
    for folder in {PurePosixPath(name).parent for name in planned}:
        (out / folder).mkdir(parents=True, exist_ok=True)
    for name, content in shared.items():
        (out / name).write_bytes(content)
    for path, make in track(pages.items(), "Writing pages", len(pages)):
        page = make()
        for code in languages:
            (out / code / path).write_bytes(renderer.render(page, code, catalog.outlook, today, release_id=release.id))
    _remove(out, earlier - planned)
    _write_inventory(out, planned)
    return Written(len(planned), len(earlier - planned), catalog.outlook.simulated)


def _pages(
    home: Home, catalog: Catalog, today: date, watchlist: list[Watched]
) -> Iterator[tuple[str, Callable[[], Page]]]:
    """Each page's path, and how to make it."""
    yield "index.html", partial(finding.home, catalog, watchlist)
    if watchlist:
        yield "sheet.html", partial(sheet.sheet, catalog, watchlist, today)
        yield "board.html", partial(board.board, catalog, "", today, (), watchlist)
    yield "crops.html", partial(finding.crops, catalog)
    yield "overview.html", partial(overview.overview, catalog, "")
    yield "offline.html", notices.offline
    yield "status.html", partial(notices.status, home, catalog)
    for kind, name, make in _named_pages(home, catalog, today, watchlist):
        for former in catalog.former_names(name):
            yield f"{kind}/{former}.html", partial(Page, "moved", f"{kind}/{name}.html")
        yield f"{kind}/{name}.html", make
    for listing in catalog.listings:
        if listing.varieties[0] is listing:
            yield lasting_path(listing), partial(Page, "moved", f"forecast/{listing.slug}.html")


def _named_pages(
    home: Home, catalog: Catalog, today: date, watchlist: list[Watched]
) -> Iterator[tuple[str, str, Callable[[], Page]]]:
    overall = overall_record(home)
    for name in catalog.states:
        yield "state", name, partial(finding.state, catalog, name)
    yield from overview.named_pages(catalog, today)
    for name in catalog.markets:
        yield "market", name, partial(finding.market, catalog, name)
        yield "board", name, partial(board.board, catalog, name, today, (), watchlist)
    for crop in catalog.crops.values():
        for name in (crop.slug, *(crop.slug + SEPARATOR + state.slug for state in by_state(crop))):
            yield "crop", name, partial(finding.crop, catalog, name)
    for listing in catalog.listings:
        yield "forecast", listing.slug, partial(forecast.forecast, catalog, listing, today)
        if season.has_page(catalog, listing):
            yield "season", listing.slug, partial(season.season, catalog, listing)
        yield "why", listing.slug, partial(forecast.why, catalog, listing, today)
        yield "record", listing.slug, partial(forecast.record, home, listing, overall)


def _read_inventory(out: Path) -> set[str]:
    path = out / INVENTORY
    if not path.exists():
        return set()
    try:
        inventory = json.loads(path.read_bytes())
        newer = inventory["format"] > _FORMAT
        names = set() if newer else set(inventory["files"])
        if any(Path(name).anchor or ".." in Path(name).parts for name in names):
            raise ValueError("it names a file outside the site")
    except (ValueError, KeyError, TypeError) as error:
        raise KalbhavError(f"{path} is damaged. Write the site to an empty folder. Nothing was changed.") from error
    if newer:
        raise KalbhavError(f"The site in {out} is from a newer kalbhav. Upgrade kalbhav. Nothing was changed.")
    return names


def _write_inventory(out: Path, names: set[str]) -> None:
    with replacing(out / INVENTORY) as draft:
        draft.write_text(json.dumps({"format": _FORMAT, "files": sorted(names)}), encoding="utf-8")


def _remove(out: Path, names: set[str]) -> None:
    for name in names:
        (out / name).unlink(missing_ok=True)
    for folder in sorted({folder for name in names for folder in PurePosixPath(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # it is not empty
            (out / folder).rmdir()
