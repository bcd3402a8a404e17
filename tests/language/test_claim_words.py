"""The lists of claim words, which serve text that no Auditor has read."""

import pytest

from nbagents.language.claim_words import find_claims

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
