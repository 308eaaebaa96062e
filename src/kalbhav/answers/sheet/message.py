"""The sheet as plain text, in short lines. WhatsApp shows what stands between asterisks in bold."""

from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import grouped
from kalbhav.answers.sheet.lines import Line, Sheet
from kalbhav.answers.sheet.words import Words


def sheet_text(sheet: Sheet, language: Language) -> str:
    words = Words(sheet, language)
    return "\n\n".join([f"*{words.title}*", *paragraphs(words)]) + "\n"


def paragraphs(words: Words) -> list[str]:
    """All but the title. A message that is too long is cut between these."""
    headings = words.headings
    crops = [
        "\n".join([f"*{words.crop(crop)}* ({words.unit(lines[0])})", *(_line(words, headings, x) for x in lines)])
        for crop, lines in words.sheet.crops.items()
    ]
    before = ["\n".join(words.warnings), *_alerts(words)]
    return list(filter(None, [*before, *crops, "\n".join(words.notes), "\n".join(words.footer)]))


def alert_paragraphs(words: Words) -> list[str]:
    """The alerts as a message of their own."""
    return list(filter(None, ["\n".join(words.warnings), *_alerts(words), "\n".join(words.footer)]))


def _alerts(words: Words) -> list[str]:
    return [f"⚠ {alert}" for alert in words.alerts]


def _line(words: Words, headings: dict[str, str], line: Line) -> str:
    def bracketed(*parts: str) -> str:
        return f" ({', '.join(filter(None, parts))})" if any(parts) else ""

    figures = {
        "change": line.week_change is not None and words.signed(line.week_change),
        "week": grouped(line.week.likely) + bracketed(words.range(line.week)),
        "month": grouped(line.month.likely) + bracketed(words.range(line.month)),
        "last_year": line.last_year and grouped(line.last_year.price),
        "floor": line.floor and grouped(line.floor.price),
    }
    said = [f"{headings[name]}: {figure}" for name, figure in figures.items() if figure]
    if line.best:
        said.append(f"{headings['best']}: {words.best(line)}" if line.best.lead else words.best(line))
    last = f"*{grouped(line.listing.last_price)}*{bracketed(words.own_unit(line), words.age(line), *words.marks(line))}"
    return "\n  ".join([f"• {words.market(line)}{bracketed(words.variety(line))}: {last}", *said])
