"""Turning a page's facts into HTML in one language."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache, partial
from types import CodeType
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.runtime import Context, Macro
from markupsafe import Markup, escape

from kalbhav.answers import facts, regional, sharing, why
from kalbhav.answers.addresses import way_up
from kalbhav.answers.catalog import local_name
from kalbhav.answers.caveats import caveat_label, caveat_sentence
from kalbhav.answers.credit import credit
from kalbhav.answers.language import numbers
from kalbhav.answers.language.advice_words import in_words
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.price_words import direction_word, per
from kalbhav.answers.reasons import push_words, reason_sentence
from kalbhav.names.price_units import Unit
from kalbhav.outlook import Outlook
from kalbhav.web.assets import CONTENT_POLICY, THEME_COLOUR, assets_version


@dataclass(frozen=True)
class Page:
    """What a page shows, in no language yet."""

    template: str
    path: str  # its own address within a language
    values: dict[str, Any] = field(default_factory=dict)
    status: int = 200


class Refusal(Exception):
    """A request that gets no answer. The message is one marked for the catalogs."""

    def __init__(self, status: int, message: str, retry_after: int | None = None, **values: object) -> None:
        super().__init__(message.format_map(values))
        self.status, self.message, self.values = status, message, values
        self.headers = {"retry-after": str(retry_after)} if retry_after else {}


class _SharedCode(BytecodeCache):
    """Compiling a template takes as long as a hundred renderings, so the languages share the result."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.code


class _PlainContext(Context):
    """Nothing that our templates call wants Jinja's context, and asking each whether it does is slow."""

    def call(self, function: Any, /, *args: Any, _loop_vars: Any = None, _block_vars: Any = None, **kwargs: Any) -> Any:
        return function(*args, **kwargs)


def _escaped(value: Any) -> str:
    """Jinja's `escape`, less the copy that it makes even where nothing changes, as in nearly all of a page."""
    kind = type(value)
    if kind is Markup or (kind is str and not _NEEDS_ESCAPE.search(value)):
        return value
    return str(value) if kind is int else escape(value)


_NEEDS_ESCAPE = re.compile("""[&<>'"]""")
_COMPILED = _SharedCode()
# Macros that give the same markup for the same few arguments, and that a forecast page calls again and again.
_REMEMBERED = ("icon", "trend", "span", "when", "age", "unit_buttons", "unit_labels", "save_labels")


class Renderer:
    def __init__(self, languages: Mapping[str, Language], static: bool = False) -> None:
        """A `static` site has no server behind it, so its pages leave out the forms."""
        self.languages = languages
        self._environments = {code: self._environment(language, static) for code, language in languages.items()}

    def render(
        self,
        page: Page,
        code: str,
        outlook: Outlook | None,
        today: date,
        query: str = "",
        root: str | None = None,
        release_id: str = "",
    ) -> bytes:
        """`root` leads to the site's root, for a page that is shown at another address than its own."""
        template = self._environments[code].get_template(f"{page.template}.html")
        up = way_up(page.path) if root is None else f"{root}{code}/"
        frame = {"path": page.path, "up": up, "query": query, "today": today, "outlook": outlook}
        return template.render(frame, release_id=release_id, **page.values).encode()

    def _environment(self, language: Language, static: bool) -> Environment:
        environment = Environment(
            loader=PackageLoader("kalbhav.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=_COMPILED,
        )
        environment.context_class = _PlainContext

        def in_order(items: Iterable[Any], attribute: str | None = None) -> list[Any]:
            return sorted(
                items, key=lambda item: local_name(language, getattr(item, attribute) if attribute else item).casefold()
            )

        environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        environment.filters.update(
            name=partial(local_name, language),
            crop_name=language.crops.local,
            place_name=language.places.local,
            in_order=in_order,
            in_words=partial(in_words, language),
            per=partial(per, language),
            direction_word=partial(direction_word, language),
            caveat_label=partial(caveat_label, language),
            caveat_sentence=partial(caveat_sentence, language),
            reason_sentence=partial(reason_sentence, language),
            push_words=partial(push_words, language),
            day=language.day,
            full_day=lambda day: language.day(day, "d MMM y"),
            week_day=lambda day: language.day(day, "EEE, d\xa0MMM"),
            grouped=numbers.grouped,
            amount=numbers.amount,
            rupees=numbers.rupees,
            percent=lambda share: f"{share:.0%}",
            price=partial(_in_both_units, "span"),
            svg_price=partial(_in_both_units, "tspan"),
        )
        environment.globals.update(
            _=language.say,
            ngettext=language.say_n,
            language=language,
            languages=self.languages,
            facts=facts,
            credit=lru_cache(partial(credit, say=language.say)),
            regional=regional,
            sharing=sharing,
            why=why,
            static=static,
            version=assets_version(),
            content_policy=CONTENT_POLICY,
            theme_colour=THEME_COLOUR,
        )
        for name, macro in vars(environment.get_template("parts.html").module).items():
            if isinstance(macro, Macro):
                environment.globals[name] = lru_cache(256)(macro) if name in _REMEMBERED else macro
        # Compiled now, so that no visitor waits. A plain dict is copied for each page far faster than Jinja's chain.
        for template in map(environment.get_template, environment.list_templates()):
            template.globals = environment.globals
            template.root_render_func.__globals__["escape"] = _escaped
        return environment


@lru_cache(maxsize=1 << 14)
def _in_both_units(tag: str, price: float, unit: Unit = "quintal") -> Markup:
    """The style sheet shows one of the two, so the unit changes with no script and no network."""
    if unit != "quintal":
        return Markup(numbers.rupees(price))
    return Markup(
        f"<{tag} class=q>{numbers.rupees(price)}</{tag}><{tag} class=k>{numbers.rupees_per_kg(price)}</{tag}>"
    )
