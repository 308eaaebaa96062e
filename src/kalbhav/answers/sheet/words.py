"""The sheet's words in one language, which the page, the message and the workbook share."""

from collections import defaultdict

from kalbhav.answers.catalog import Crop, local_name, locality
from kalbhav.answers.caveats import caveat_label, caveat_sentence
from kalbhav.answers.credit import credit
from kalbhav.answers.facts import DayAhead
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import grouped, signed
from kalbhav.answers.language.price_words import per
from kalbhav.answers.sheet.lines import Line, Sheet
from kalbhav.answers.yardsticks import support_caution


class Words:
    def __init__(self, sheet: Sheet, language: Language) -> None:
        self.sheet, self.language = sheet, language
        self._origin = language.day(sheet.outlook.origin, "d MMM y")

    @property
    def title(self) -> str:
        return self.language.say("Mandi prices, {date}", date=self._origin)

    @property
    def warnings(self) -> list[str]:
        _ = self.language.say
        simulated = [_("SIMULATED prices.") + " " + _("They are invented, for demonstration. Do not act on them.")]
        old = [_("Old forecast, from {date}.", date=self._origin) + " " + _("Ask for today's price before you decide.")]
        return simulated * self.sheet.outlook.simulated + old * self.sheet.is_old

    @property
    def alerts_title(self) -> str:
        return self.language.say("Price alerts, {date}", date=self._origin)

    @property
    def alerts(self) -> list[str]:
        return [alert.sentence(self.language) for alert in self.sheet.alerts]

    @property
    def headings(self) -> dict[str, str]:
        """A yardstick that no line has is left out."""
        _, lines = self.language.say, self.sheet.lines
        headings = {"market": _("Market"), "last": _("Last price"), "change": _("Change in a week")}
        if lines:
            headings["week"] = _("Likely on {date}", date=self.language.day(lines[0].week.day))
            headings["month"] = _("Likely on {date}", date=self.language.day(lines[0].month.day))
        yardsticks = {"last_year": _("A year ago"), "floor": _("Support price now"), "best": _("Best listed market")}
        return headings | {name: said for name, said in yardsticks.items() if any(getattr(x, name) for x in lines)}

    def crop(self, crop: Crop) -> str:
        return local_name(self.language, crop)

    def unit(self, line: Line) -> str:
        return "₹ " + per(self.language, line.listing.unit)

    def own_unit(self, line: Line) -> str:
        """Where it is not that of its crop's first line, which the crop's heading gives."""
        return "" if line.listing.unit == self.sheet.crops[line.listing.crop][0].listing.unit else self.unit(line)

    def market(self, line: Line) -> str:
        return local_name(self.language, line.listing.market)

    def variety(self, line: Line) -> str:
        variety = self.language.crops.local(line.listing.variety) if line.listing.variety else ""
        return "" if variety == self.crop(line.listing.crop) else variety

    def marks(self, line: Line) -> list[str]:
        """The starter model is every line's or none's, and so is said once, in the notes."""
        return [caveat_label(self.language, caveat) for caveat in line.listing.caveats if caveat != "starter"]

    def age(self, line: Line) -> str:
        """The day itself always stands, since a sheet is read after it is made."""
        day, days = self.language.day(line.listing.last_day), (self.sheet.today - line.listing.last_day).days
        return day if days < 2 else f"{day}, {self.language.say('{count} days ago', count=days)}"

    @staticmethod
    def signed(rupees: int) -> str:
        return signed(rupees, grouped)

    @staticmethod
    def range(day: DayAhead) -> str:
        return f"{grouped(day.low)}–{grouped(day.high)}"

    def best(self, line: Line) -> str:
        if (best := line.best) is None:
            return ""
        _ = self.language.say
        if best.listing is line.listing:
            return _("Highest here")
        gap = best.usual_lead
        usually = _("usual gap not known") if gap is None else _("usually {gap}", gap=self.signed(gap))
        return f"{local_name(self.language, best.listing.market)} {self.signed(best.lead)} ({usually})"

    @property
    def notes(self) -> list[str]:
        _, sheet, language = self.language.say, self.sheet, self.language
        markets = defaultdict(list)
        for each in sheet.absent:
            crop = language.crops.local(each.commodity)
            crop += f" ({language.crops.local(each.variety)})" if each.variety else ""
            spellings = locality(each.state or "", each.district or "", each.market)
            markets[crop].append(language.places.local(each.market, spellings))
        absent = "; ".join(f"{crop}: {', '.join(names)}" for crop, names in markets.items())
        notes = [_("No recent price: {names}.", names=absent)] if absent else []
        if sheet.lines:
            notes.append(_("The price should fall inside the range about 8 times in 10."))
        if "best" in self.headings:
            notes.append(
                _(
                    "The best market has the highest recent price of the same variety, before freight. A gap that is "
                    "usual may be for better quality, and is no gain: ask first."
                )
            )
        if "floor" in self.headings:
            notes.append(_("Support price now") + ": " + support_caution(language))
        if starter := next((line.listing for line in sheet.lines if "starter" in line.listing.caveats), None):
            notes.append(caveat_sentence(language, "starter", starter.last_day, starter.recent_quotes))
        return notes

    @property
    def footer(self) -> list[str]:
        _ = self.language.say
        return [_("Forecast from {date}. It can be wrong.", date=self._origin), credit(self.sheet.outlook.simulated, _)]
