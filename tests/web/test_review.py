import polars as pl
import pytest

from kalbhav.answers.language.catalogs import Language, corrections_folder
from kalbhav.answers.language.review import import_review, write_review
from kalbhav.names.local import Locality
from kalbhav.runtime.errors import KalbhavError
from scripts.update_catalogs import TRANSLATED


def reviewed(folder, *rows):
    pl.DataFrame(rows, ["source", "translation", "kind", "language"], orient="row").write_csv(folder / "rows.csv")
    return import_review(folder / "rows.csv", folder / "locale")


@pytest.mark.parametrize("code", TRANSLATED)
def test_an_untouched_workbook_changes_nothing(tmp_path, code):
    assert write_review(tmp_path / "words.xlsx", code, tmp_path / "locale") > 1000

    assert import_review(tmp_path / "words.xlsx", tmp_path / "locale") == (code, 0, [])
    assert not (tmp_path / "locale").exists()


def test_a_speakers_changes_reach_sentences_plurals_crops_and_markets(kalbhav, home, tmp_path):
    path = tmp_path / "words.csv"
    changes = {"Sell now at {market}.": '{market}: "అమ్ము"', "{count} quintals": "{count} క్విం", "Onion": "ఉల్లి"}
    changes["Guntur"] = "గుంటూర్"
    kalbhav("translations", "export", path, "--language", "Telugu")
    table = pl.read_csv(path)
    changed = pl.col("source").replace_strict(changes, default=pl.col("translation"))
    table.with_columns(translation=changed).write_csv(path)
    imported = kalbhav("translations", "import", path)
    telugu = Language("te", corrections_folder(home))

    assert "Translations changed: 4." in imported.out
    assert table.filter(source="Sell now at {market}.")["where"].item() == "Sell or store"
    assert telugu.say("Sell now at {market}.", market="X") == 'X: "అమ్ము"'
    assert telugu.say_n("{count} quintal", "{count} quintals", 3) == "3 క్విం"
    assert telugu.crops.local("Onion") == "ఉల్లి"
    assert telugu.places.local("Guntur", Locality("Andhra Pradesh")) == "గుంటూర్"
    kalbhav("translations", "export", path, "--language", "te")
    assert pl.read_csv(path).filter(source="Onion")["translation"].item() == "ఉల్లి"


def test_earlier_corrections_stay_until_their_row_has_the_shipped_words_again(tmp_path):
    catalog = tmp_path / "locale" / "hi" / "messages.po"
    catalog.parent.mkdir(parents=True)
    catalog.write_text('# Asha said so\nmsgid "Why"\nmsgstr "कारण"\n', encoding="utf-8")

    result = reviewed(
        tmp_path, ("Save", "रखो", "sentence", "hi"), ("Why", "", "sentence", "hi"), ("Gone", "गया", "sentence", "hi")
    )
    assert result == ("hi", 1, ["Gone"])
    assert reviewed(tmp_path, ("Save", Language("hi").say("Save"), "sentence", "hi")).changed == 1

    hindi = Language("hi", tmp_path / "locale")
    assert (hindi.say("Why"), hindi.say("Save")) == ("कारण", Language("hi").say("Save"))
    assert "# Asha said so" in catalog.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("{count} km", "{संख्या} किमी", "sentence", "hi"), r"line 3: .* must have \{count\}"),
        (("Onion", "प्याज़ {0.x}", "crop", "hi"), "must have nothing"),
        (("Why", "क्योंकि", "sentence", "hi"), "another translation above"),
        (("Save", "ਰੱਖੋ", "sentence", "pa"), "one language"),
    ],
)
def test_one_faulty_row_is_named_and_changes_nothing(tmp_path, row, fault):
    with pytest.raises(KalbhavError, match=fault):
        reviewed(tmp_path, ("Why", "कारण", "sentence", "hi"), row)

    assert not (tmp_path / "locale").exists()
