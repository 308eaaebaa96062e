import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.evidence import LEAD_UP_DAYS, CaseTable, Support
from kalbhav.models.case_quantiles import summarise
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from tests.core.plain import mid_quantile

PLAIN_LEVELS = np.tile(np.array(QUANTILES), (HORIZON, 1))


def table_of(outcomes, leaves):
    count = len(outcomes)
    return CaseTable(
        [["id", "State", "Market", "Crop", None]],
        np.zeros(count, np.int32),
        np.datetime64("2020-01-01") + np.arange(count),
        np.full(count, 500, np.float32),
        np.ones((count, LEAD_UP_DAYS), np.float16),
        np.array(outcomes, np.float32),
        np.cumsum([0, *map(len, leaves)]),
        np.concatenate(leaves).astype(np.int32),
    )


def evidence_of(outcomes, levels=PLAIN_LEVELS):
    table = table_of(np.tile(np.array(outcomes)[:, None], HORIZON), [np.arange(len(outcomes))])
    return Support(table, np.array([[0]]), levels[None], np.array([1000.0])).evidence(0)


def test_each_leaf_shares_its_weight_evenly_and_a_repeated_case_counts_twice():
    table = table_of(np.ones((3, HORIZON)), [[0, 1], [1, 2, 2, 2]])
    cases, weights = table.weights(np.array([0, 1, -1]))
    assert dict(zip(cases, weights, strict=True)) == {0: 0.25, 1: 0.375, 2: 0.375}


@given(st.integers(0, 10**6))
def test_fast_and_single_quantiles_match_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 25)
    outcomes = random.choice([0.5, 0.9, 1, 1, 1, 1.1, 1.25, 3], (count, HORIZON))
    outcomes[random.random(outcomes.shape) < random.random()] = np.nan
    outcomes[np.arange(count), random.integers(HORIZON, size=count)] = 1.02
    table = table_of(outcomes, [random.integers(count, size=random.integers(1, 6)) for _ in range(5)])
    levels = np.sort(random.random((2, HORIZON, 9)), axis=2).astype(np.float32)
    support = Support(table, np.array([[0, 2, -1, 4], [-1] * 4], np.int32), levels, np.array([800.0, np.nan]))
    evidence, fast = support.evidence(0), summarise(support)

    traded_days = [day for day in range(HORIZON) if not np.isnan(evidence.outcomes[:, day]).all()]
    for day in range(HORIZON):
        source = min(traded_days, key=lambda other: abs(other - day))
        pairs = zip(evidence.outcomes[:, source].tolist(), evidence.weights, strict=True)
        traded = [(outcome, weight) for outcome, weight in pairs if not np.isnan(outcome)]
        assert fast.quantiles[0, day] == pytest.approx([800 * mid_quantile(traded, a) for a in levels[0, day].tolist()])
    np.testing.assert_allclose(evidence.quantiles(), fast.quantiles[0], rtol=1e-9)
    np.testing.assert_allclose(evidence.chance_above(), fast.chance_of_rise[0], atol=1e-6)
    assert support.evidence(1) is None
    assert np.isnan(fast.quantiles[1]).all()


def test_a_flat_market_leans_the_way_that_more_cases_went():
    evidence = evidence_of([0.99, 1, 1, 1, 1, 1, 1, 1.01, 1.02, 1.03])
    assert 1000 < evidence.quantiles()[0, 4] < 1005
    assert evidence.chance_above()[0] == pytest.approx(0.3)
    assert evidence.chance_below()[0] == pytest.approx(0.1)


def test_chances_and_paths_follow_the_calibrated_levels():
    widened = np.tile([0.03, 0.12, 0.24, 0.37, 0.5, 0.63, 0.76, 0.88, 0.97], (HORIZON, 1))
    evidence = evidence_of(np.linspace(0.5, 1.5, 1000), widened)
    quantiles = evidence.quantiles()[5]
    assert quantiles[[0, -1]] == pytest.approx([530, 1470], abs=1)
    assert evidence.chance_above(quantiles[-1] / 1000)[5] == pytest.approx(0.1, abs=0.005)
    assert np.quantile(evidence.paths()[:, 5], QUANTILES) == pytest.approx(quantiles, abs=2)


def test_a_case_table_comes_back_from_disk_and_damage_is_named(tmp_path):
    table = table_of(np.full((2, HORIZON), 1.5), [[0, 1]])
    table.save(tmp_path / "cases")
    assert CaseTable.load(tmp_path / "cases").fingerprint == table.fingerprint
    assert CaseTable.load(tmp_path / "cases")[1].prices_after[0] == 750
    (tmp_path / "cases" / "outcome.npy").write_bytes(b"")
    with pytest.raises(KalbhavError, match=r"damaged: outcome\.npy"):
        CaseTable.load(tmp_path / "cases")
