import pytest

from kalbhav.advice import AdviceError
from kalbhav.advice.quantity import Quantity, Unit, check_weighed, read_quantity


@pytest.mark.parametrize(
    ("typed", "quintals"),
    [
        ("10", 10),
        ("150 किलो", 1.5),
        ("१५०किलो", 1.5),
        ("150KG.", 1.5),
        ("150,kg", 1.5),
        ("1,500 kg", 15),
        ("8 क्रेट", 1.6),
        ("೮ ಚೀಲ", 4),
        ("୩ ବସ୍ତା", 1.5),
        ("2 மூட்டை", 1),
        ("౪ బస్తాలు", 2),
        ("൨൫൦ കിലോ", 2.5),
        ("૨૫ કિલોના ૮ ક્રેટ", 2),
        ("੨ ਕੁਇੰਟਲ ੪੦ ਕਿੱਲੋ", 2.4),
        ("৬০ কেজির ৫ বস্তা", 3),
        ("4 पोती", 2),
        (".5 t", 5),
        ("10 maunds", 3.732),
        ("8 crates of 25 kg", 2),
        ("8 crates (25kg each)", 2),
        ("8 x 25 kg crates", 2),
        ("25 किलो की 8 बोरी", 2),
        ("2 क्विंटल 40 किलो", 2.4),
    ],
)
def test_a_quantity_is_read_as_it_is_typed(typed, quintals):
    assert read_quantity(typed).quintals == quintals


@pytest.mark.parametrize(
    "typed",
    ["", "kg", "ten", "1,5 kg", "-5 kg", "10-12 bags", "1/2 t", "8 25", "3 trucks", "8 bags 3 crates", "9" * 99],
)
def test_an_unclear_quantity_is_refused_and_not_guessed(typed):
    with pytest.raises(AdviceError, match="is not a quantity"):
        read_quantity(typed)


def test_the_weight_of_a_container_follows_the_text_then_the_user_then_the_state():
    assert read_quantity("8", Unit.CRATE, kg_each=15) == Quantity(8, Unit.CRATE, 15)
    assert read_quantity("8 bags of 40 kg", Unit.CRATE, kg_each=15) == Quantity(8, Unit.BAG, 40)
    assert read_quantity("8 kg", kg_each=15).quintals == 0.08
    assert read_quantity("5 मण", state="gujarat").quintals == 1
    with pytest.raises(AdviceError, match="weight of one"):
        read_quantity("8 crates of 0 kg")


def test_animals_are_not_weighed():
    check_weighed("Cowpea(Veg)")
    with pytest.raises(AdviceError, match="priced by number"):
        check_weighed("She Buffalo")
