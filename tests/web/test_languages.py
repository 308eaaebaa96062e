import ast
import re
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kalbhav
from kalbhav.answers.language import numbers
from kalbhav.answers.language.catalogs import SHIPPED, Language, placeholders, preferred
from kalbhav.names.languages import SHIPPED_NAMES
from kalbhav.names.local import Locality
from kalbhav.names.po_files import forms, open_catalog
from kalbhav.names.sounds import skeleton, spoken_words, written
from kalbhav.names.transliteration import BLOCKS, script_of, transliterate
from kalbhav.runtime.errors import KalbhavError
from scripts.update_catalogs import TRANSLATED, extract_messages
from tests.web.sites import client_of, crawl, parsed, shown

# The language switch, a licence, file formats, and the names of a table's columns.
_MEANT_IN_ROMAN = re.compile(
    r"English|GeoNames|\(CC BY 4.0\)|https://\S+|Government Open Data License - India"
    r"|°C|CSV|UTF-8|KB|farmer,commodity,quintals"
)


@pytest.fixture(scope="module")
def messages():
    return [form for message in extract_messages() for form in ([message] if isinstance(message, str) else message)]


def entries(code, name):
    folder = SHIPPED if name == "messages.po" else SHIPPED_NAMES
    catalog = open_catalog(folder / code / name)
    return dict(form for entry in catalog if entry.id and not entry.fuzzy for form in forms(entry))


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_in_the_templates_and_code_is_translated_with_its_placeholders(code, messages):
    translations = entries(code, "messages.po")

    assert {"Last price", "How much do you have?", "Sell now at {market}."} <= set(messages)
    assert [message for message in messages if not translations.get(message)] == [], "see docs/languages.md"
    assert set(translations) == set(messages), "run scripts/update_catalogs.py"
    assert [message for message in messages if placeholders(message) != placeholders(translations[message])] == []


def test_no_sentence_in_the_code_escapes_the_catalogs(messages):
    # Babel does not look inside an f-string before Python 3.12.
    said = {
        node.args[0].value
        for path in Path(kalbhav.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).rpartition(".")[2] in ("_", "say", "say_n")
        and isinstance(node.args[0], ast.Constant)
    }

    assert "usually {gap}" in said
    assert said - set(messages) == set()


@pytest.mark.parametrize("code", TRANSLATED)
@pytest.mark.parametrize("name", ["crops.po", "places.po"])
def test_every_name_is_translated_into_the_languages_own_script(code, name):
    names = entries(code, name)
    scripts = {script_of(letter) for local in names.values() for letter in local if letter.isalpha()}

    assert set(names) >= set(entries("hi", name))
    assert all(names.values())
    assert scripts == {script_of(Language(code).name)}


@pytest.mark.parametrize("code", TRANSLATED)
def test_no_english_is_left_on_any_page(village_home, code):
    client = client_of(village_home)
    pages = crawl(client, f"/{code}/index.html")
    for path in (
        *(f"advice/{name}.html?quintals=10" for name in ("kolar_onion", "kolar_tomato", "hosur_onion", "nashik_onion")),
        "advice/kolar_tomato.html?quintals=10&storage=cold&room_temperature=0&offer=900000",
        "advice/kolar_onion.html?quintals=",
        "board/kolar.html",
        "search.html?q=kolar+onion",
        "near.html?lat=13&lon=78",
        "offline.html",
        "forecast/nothing.html",
    ):
        response = client.get(f"/{code}/{path}")
        assert response.status_code < 500
        pages[path] = parsed(response, response.status_code)

    for path, page in pages.items():
        words = page.xpath("//text()[not(ancestor::code)] | //@aria-label")
        assert page.get("lang") == code
        assert re.findall("[A-Za-z]+", _MEANT_IN_ROMAN.sub("", " ".join(words))) == [], path


def test_nearly_all_real_quotes_are_of_crops_in_the_catalog_and_all_states_are(real_data):
    quotes = pl.read_parquet(real_data / "prices" / "national-2026-july.parquet", columns=["state", "commodity"])
    hindi = Language("hi")

    known = [name for name in quotes["commodity"].unique() if hindi.crops.knows(name)]
    assert quotes["commodity"].is_in(known).mean() > 0.99
    assert all(map(hindi.places.knows, quotes["state"].unique()))


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("kn", "Karnataka"),
        ("mr", "Maharashtra"),
        ("or", "Odisha"),
        ("ta", "Tamil Nadu"),
        ("te", "Telangana"),
        ("gu", "Gujarat"),
        ("pa", "Punjab"),
    ],
)
def test_a_language_has_every_district_of_its_own_state_as_it_is_spelled_today(real_data, code, state):
    quotes = pl.read_parquet(real_data / "prices" / "national-2026-july.parquet", columns=["state", "district"])
    districts = quotes.filter(state=state)["district"].drop_nulls().unique()
    places = Language(code).places

    assert len(districts) > 20
    assert [name for name in districts if not places.given(name, state)] == []


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("hi-IN,hi;q=0.9,en;q=0.8", "hi"),
        ("en;q=0.5, TA-in; q=0.8", "ta"),
        ("ur,or;q=0.2", "or"),
        ("mr;q=0,kn;q=x", "default"),
        ("", "default"),
    ],
)
def test_accept_language_picks_the_most_wanted(header, code):
    assert preferred(header, "default") == code


def test_root_follows_the_switch_then_the_browser_then_the_operators_setting(home):
    home.root.mkdir()
    home.settings.write_text('language = "or"', encoding="utf-8")
    client = client_of(home)

    assert client.get("/").url.path == "/or/index.html"
    assert client.get("/", headers={"accept-language": "kn"}).url.path == "/kn/index.html"
    assert client.get("/", headers={"accept-language": "kn", "cookie": "language=ta"}).url.path == "/ta/index.html"


def test_switch_keeps_the_page_and_its_query(client):
    links = parsed(client.get("/en/search.html?q=kolar")).xpath("//nav[@class='languages']/a/@href")

    assert links == [f"../{code}/search.html?q=kolar" for code in ("en", *TRANSLATED)]


def test_an_operators_corrections_win_and_a_broken_one_is_named(tmp_path):
    (tmp_path / "hi").mkdir()
    (tmp_path / "hi" / "places.po").write_text('msgid "Malur"\nmsgstr "मालूरु"\n', encoding="utf-8-sig")
    messages = tmp_path / "hi" / "messages.po"
    messages.write_text('msgid "Why"\nmsgstr "कारण"\n', encoding="utf-8")

    hindi = Language("hi", tmp_path)

    assert (hindi.say("Why"), hindi.say("Forecast")) == ("कारण", "अनुमान")
    assert hindi.places.local("Malur APMC") == "मालूरु मंडी"
    messages.write_text('msgid "{count} km"\nmsgstr "{संख्या} किमी"\n', encoding="utf-8")
    with pytest.raises(KalbhavError, match=r"messages\.po, line 1.*placeholders"):
        Language("hi", tmp_path)


def test_a_count_takes_the_form_that_its_language_gives_it(tmp_path):
    for code in ("hi", "ta"):
        (tmp_path / code).mkdir()
        entry = 'msgid "{count} bag"\nmsgid_plural "{count} bags"\nmsgstr[0] "{count} one"\nmsgstr[1] "{count} many"\n'
        (tmp_path / code / "messages.po").write_text(entry, encoding="utf-8")

    def said(code):
        language = Language(code, tmp_path)
        return [language.say_n("{count} bag", "{count} bags", count) for count in (0.5, 1.001, 1.5, 120000)]

    assert said("en") == ["0.5 bags", "1 bag", "1.5 bags", "1,20,000 bags"]
    assert said("hi") == ["0.5 one", "1 one", "1.5 many", "1,20,000 many"]
    assert said("ta") == ["0.5 many", "1 one", "1.5 many", "1,20,000 many"]


def test_a_town_is_not_translated_as_the_crop_of_its_name():
    tamil = Language("ta")

    assert (tamil.crops.local("Mahua"), tamil.places.local("Mahua")) == ("இலுப்பை", "மஹுஆ")


def test_geonames_spelling_is_used_only_where_it_sounds_like_the_name():
    places = Language("hi").places

    assert places.local("Cuttack APMC", Locality("", ("କଟକ", "कटक"))) == "कटक मंडी"
    assert places.local("Allahabad", Locality("", ("प्रयागराज",))) == "अल्लहाबाद"


@given(st.from_regex("[A-Za-z]{1,14}", fullmatch=True), st.sampled_from(list(BLOCKS)))
def test_any_word_is_written_wholly_in_assigned_letters_of_the_script(word, script):
    spelt = transliterate(word, script)

    assert spelt.isprintable()
    assert set(map(script_of, spelt)) == {script}


@pytest.mark.parametrize(
    ("word", "script", "spelt"),
    [
        ("Kannur", "Malayalam", "കന്നൂർ"),
        ("Ambala", "Gurmukhi", "ਅੰਬਾਲਾ"),
        ("Patti", "Gurmukhi", "ਪੱਟੀ"),
        ("Navsari", "Bengali", "নবসারি"),
        ("Karnal", "Telugu", "కర్నాల్"),
        ("Rampur", "Gujarati", "રામપુર"),
    ],
)
def test_a_name_follows_the_habits_of_its_script(word, script, spelt):
    assert transliterate(word, script) == spelt


@pytest.mark.parametrize(("one", "other"), [("കണ്ണൂർ", "കണ്ണൂര്\u200d"), ("ਪੱਟੀ", "ਪਟੀ"), ("ਸੰਗਰੂਰ", "ਸਂਗਰੂਰ")])
def test_two_keyboards_spellings_are_one_name(one, other):
    assert written(one) == written(other)


@pytest.mark.parametrize(
    "spellings",
    [
        ("Lasalgaon", "लासलगाव", "लासलगांव", "ಲಾಸಲ್‌ಗಾಂವ್", "લાસલગાંવ", "లాసల్‌గావ్", "ലാസൽഗാവ്"),
        ("Kottayam", "കോട്ടയം"),
        ("Attingal", "ആറ്റിങ്ങൽ"),
        ("Sangrur", "ਸੰਗਰੂਰ"),
        ("Patti", "ਪੱਟੀ"),
        ("Medinipur", "মেদিনীপুর"),
        ("Cuttack", "कटक", "କଟକ", "கட்டக்"),
        ("Dindigul", "திண்டிகுல்", "डिंडीगुल"),
    ],
)
def test_spellings_of_a_name_in_any_script_share_a_skeleton(spellings):
    assert len({skeleton(*spoken_words(spelling)) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    "text", ["Kolar", "kol", "Kolaar", "कोलार", "କୋଲାର", "ಕೋಲಾರ", "கோலார்", "కోలార్", "കോലാർ", "કોલાર", "ਕੋਲਾਰ", "কোলার"]
)
def test_search_finds_a_market_in_any_script(client, text):
    links = parsed(client.get("/en/search.html", params={"q": text})).xpath("//main//a/@href")

    assert links[0] == "market/kolar.html"


@pytest.mark.parametrize(
    "text",
    [
        "malur onion",
        "प्याज मालूर",
        "ಮಾಲೂರು ಈರುಳ್ಳಿ",
        "வெங்காயம் malur",
        "कांदा मालुर",
        "మాలూరు మార్కెట్ ఉల్లి ధర",
        "മാലൂർ ഉള്ളി വില",
        "માલુર યાર્ડ ડુંગળીના ભાવ",
        "ਮਾਲੂਰ ਮੰਡੀ ਗੰਢੇ ਦਾ ਭਾਅ",
        "মালুর বাজারে পেঁয়াজের দাম",
    ],
)
def test_search_for_a_market_and_a_crop_leads_to_the_forecast(client, text):
    links = parsed(client.get("/en/search.html", params={"q": text})).xpath("//main//a/@href")

    assert links == ["forecast/malur_onion.html"]


@pytest.mark.parametrize("text", ["zzzz", "<>", "\x00", "aeiou " * 50])
def test_search_for_nothing_known_says_so(client, text):
    assert "Nothing was found" in shown(parsed(client.get("/en/search.html", params={"q": text})))


def test_numbers_are_grouped_in_lakhs_and_crores():
    assert list(map(numbers.rupees, (0.4, 999.6, 123456, -12345678))) == ["₹0", "₹1,000", "₹1,23,456", "−₹1,23,45,678"]
    assert list(map(numbers.rupees_per_kg, (1200, 1255, 123456))) == ["₹12", "₹12.55", "₹1,235"]


@given(st.integers(-(10**12), 10**12))
def test_a_number_reads_back_as_it_was_written(number):
    assert numbers.read_number(numbers.grouped(number)) == number
