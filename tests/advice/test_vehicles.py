import numpy as np
import pytest

from kalbhav.advice.vehicles import freight, hire


@pytest.mark.parametrize(
    ("km", "quintals", "names", "rupees"),
    [
        (100, 0.5, ["three_wheeler"], 1400),
        (100, 10, ["mini_truck"], 2100),
        (5, 10, ["mini_truck"], 500),
        (100, 0.1 * 3 + 29.7, ["light_truck"], 3300),
        (100, 90, ["truck"], 6100),
        (100, 100, ["truck", "mini_truck"], 8200),
        (100, 0, [], 0),
    ],
)
def test_a_load_pays_for_the_whole_vehicle_that_it_needs(km, quintals, names, rupees):
    hired = hire(km, quintals)
    assert ([vehicle.name for vehicle in hired.vehicles], hired.rupees) == (names, rupees)


def test_more_weight_or_distance_never_costs_less_and_staying_costs_nothing():
    rupees = freight(np.arange(0, 300, 7.0)[:, None], np.arange(0.5, 300, 0.5))
    assert (np.diff(rupees, axis=0) >= 0).all()
    assert (np.diff(rupees, axis=1) >= 0).all()
    assert not rupees[0].any()
