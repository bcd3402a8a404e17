import pytest

from planted_effects import is_found, scanned
from planted_tables import noise, planted


@pytest.mark.parametrize(
    ("seed", "effect"), list(enumerate(["entity", "step", "season", "relation_in_group"]))
)
def test_a_planted_effect_is_among_the_first_three(effect, seed):
    assert is_found(planted(effect, seed))


@pytest.mark.parametrize(
    ("seed", "kind"),
    [(2, "uneven"), (3, "heavy_tails"), (4, "clustered"), (5, "autocorrelated"), (6, "random_walks")],
)
def test_noise_gives_no_finding(kind, seed):
    found = scanned(noise(kind, seed))
    assert found.tests and not found.insights
