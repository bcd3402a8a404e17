"""scikit-learn and statsmodels, inside the confinement."""

import pytest

from nbagents.workspace import linux

MODELS = """
import sys
assert not {"sklearn", "statsmodels", "joblib"} & set(sys.modules), "loaded before it was used"

import numpy as np, pandas as pd
import statsmodels.formula.api as smf
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

x = np.random.default_rng(0).normal(size=(80, 2))
y = x[:, 0] > 0
forest = RandomForestClassifier(5, n_jobs=-1, random_state=0).fit(x, y)
boosted = HistGradientBoostingClassifier(max_iter=3).fit(x, y)
search = GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=2, n_jobs=2).fit(x, y)
print(min(model.score(x, y) for model in (forest, boosted, search)) > 0.8)
print(len(cross_val_score(LogisticRegression(), x, y, cv=3, n_jobs=-1)))
print(len(set(KMeans(2, n_init=1, random_state=0).fit_predict(x))))
for preference in ("threads", "processes"):
    print(Parallel(n_jobs=2, prefer=preference)(delayed(abs)(n) for n in (-1, -2)))
print(round(smf.ols("b ~ a", pd.DataFrame({"a": x[:, 0], "b": 3 * x[:, 0]})).fit().params["a"]))
"""


@pytest.mark.parametrize("has_landlock", [True, False])
def test_they_load_on_use_and_fit_with_n_jobs_and_no_warning(desk, warm, monkeypatch, has_landlock):
    if not has_landlock:
        monkeypatch.setattr(linux, "landlock_version", lambda: 0)
    outcome = desk.run(warm, MODELS)
    assert (outcome.error, desk.printed) == ("", "True\n3\n2\n[1, 2]\n[1, 2]\n3\n")
