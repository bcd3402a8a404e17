"""The lists of claim words, which serve text that no Auditor has read."""

import pytest

from nbagents.language.claim_words import find_claims
from nbagents.records.tables import Column, Table

CLAIMS = {
    "en": [
        "West beat North.",
        "West overtook North.",
        "Revenue went down.",
        "Revenue has gone steadily up.",
        "Orders dipped in the spring.",
        "As you can see, revenue doubled.",
        "You can see revenue doubled.",
        "It should be noted that revenue fell.",
        "If anything, revenue fell.",
        "We should act because sales fell.",
        "It came to a million.",
    ],
    "de": ["Wie man sehen kann, stieg der Umsatz.", "West überholte Nord."],
    "es": [
        "Las ventas bajaron.",
        "Oeste superó a Norte.",
        "Norte es la región más pequeña.",
        "Como se puede ver, los ingresos se duplicaron.",
        "La mayoría compra en línea.",
    ],
    "fr": [
        "Les ventes ont fortement baissé.",
        "Le chiffre d’affaires est en hausse.",
        "L'Ouest vend plus de thé que le Nord.",
        "Le Nord est la région la plus faible.",
        "Comme on peut le voir, le revenu a doublé.",
    ],
    "pt": [
        "As vendas caíram.",
        "O Oeste superou o Norte.",
        "O Norte é a menor região.",
        "Como se pode ver, a receita dobrou.",
    ],
    "zh": ["可以看到，销售额下降了。"],
}
NO_CLAIMS = {
    "en": [
        "Cases are counted per million people.",
        "Amounts are in thousands.",
        "We aim to beat the budget.",
        "A discount could make Tea the largest category.",
        "If sales fell, we would act.",
    ],
    "de": ["Fälle pro Million Einwohner.", "Ein Rabatt könnte den höchsten Umsatz bringen."],
    "es": [
        "Casos por millón de habitantes.",
        "Recomendamos vigilar la región más pequeña.",
        "Hay que subir.",
    ],
    "fr": ["Cas par million d'habitants.", "Une remise pourrait donner la plus forte marge."],
    "pt": ["Casos por milhão de habitantes.", "Recomendamos acompanhar a menor região."],
}


@pytest.mark.parametrize("language", CLAIMS)
def test_a_claim_is_found_even_after_a_hedge(language):
    assert [sentence for sentence in CLAIMS[language] if not find_claims(sentence, language)] == []


@pytest.mark.parametrize("language", NO_CLAIMS)
def test_units_advice_and_supposition_claim_nothing(language):
    assert [sentence for sentence in NO_CLAIMS[language] if find_claims(sentence, language)] == []


LABELS = {
    "status": ["Declined", "dropped"],
    "outcome": ["improved", "Worsened"],
    "priority": ["Highest", "lowest"],
    "gained": [],
    "revenue": [],
}
TABLES = [
    Table.model_construct(
        columns=[Column(name=name, type="text", labels=each, distinct=2) for name, each in LABELS.items()]
    )
]


@pytest.mark.parametrize(
    "note",
    [
        "Cards that were declined are left out.",
        "Some respondents declined to answer.",
        "Declined payments have no amount.",
        "The total excludes declined cards.",
        "Orders that fell outside the period are left out.",
    ],
)
def test_a_refusal_is_no_fall(note):
    assert find_claims(note, "en") == []


@pytest.mark.parametrize(
    "note",
    [
        "Payments with the status Declined are left out.",
        "Pending and Declined are counted together.",
        "Rows with status = dropped have no end date.",
        "Patients marked as improved had no second visit.",
        "Only visits whose outcome is improved have a score.",
        'Nobody defines "improved".',
        "Worsened means a lost grade.",
        "The gained column is empty before March.",
        "Tickets with priority lowest have no deadline.",
        "Tickets of Highest priority skip the queue.",
    ],
)
def test_the_data_s_own_words_claim_nothing_where_they_are_names(note):
    assert find_claims(note, "en") and find_claims(note, "en", TABLES) == []


@pytest.mark.parametrize(
    "note",
    [
        "Revenue declined.",
        "Revenue has declined since March.",
        "Revenue declined to a new low.",
        "Declined sharply in March.",
        "Declined payments rose.",
        "Payments marked as Declined declined in May.",
        "The outcome improved in May.",
        "The value declined.",
        "Patients marked as improved improved again.",
        "Revenue dropped, and North gained.",
        "Highest revenue is in North.",
        "North has the lowest revenue.",
        "The priority is lowest in North.",
        "Revenue Declined In March",
        "Revenue Declined",
    ],
)
def test_the_same_words_still_make_a_claim_elsewhere(note):
    assert find_claims(note, "en", TABLES)
