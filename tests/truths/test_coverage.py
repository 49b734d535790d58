"""A small check that 95% intervals cover. `python -m benchmarks.validity` has the large one."""

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.metrics import roc_auc_score

import riskbook

pytestmark = pytest.mark.slow


def people(seed, n, sites=None):
    """With `sites`, people share a risk and some of their x with the others of theirs."""
    rng = np.random.default_rng(seed)
    site = np.arange(n) % (sites or n)
    shared = 0.5 * bool(sites) * rng.normal(size=(2, site.max() + 1))[:, site]
    x, m = rng.normal(size=n) + shared[0], rng.normal(size=n)
    p = special.expit(-1.3 + 0.8 * x + 0.6 * m)
    event = rng.random(n) < special.expit(special.logit(p) + shared[1])
    return pd.DataFrame({"x": x, "m": m, "p": p, "event": event, "site": site})


def coverage(rows, truths):
    lower, upper = np.moveaxis([[(row.lower, row.upper) for row in each] for each in rows], 2, 0)
    return ((lower <= truths) & (truths <= upper)).mean(axis=0)


def test_cross_validated_intervals_cover_what_such_models_achieve_in_new_people():
    new, rows, achieved = people(0, 20_000), [], []
    for seed in range(1, 121):
        options = {"event": "event", "measures": ["auc", "brier"], "bootstrap": 50, "jobs": 1}
        result = riskbook.compare(people(seed, 400), old="x", new="x + m", seed=seed, **options)
        rows.append([result.get("auc", "new"), result.get("auc"), result.get("brier", "new")])
        old, risk = (result.fits[name].predict_risk(new) for name in ("old", "new"))
        auc = roc_auc_score(new.event, risk)
        achieved.append([auc, auc - roc_auc_score(new.event, old), np.mean((new.event - risk) ** 2)])
    covered = coverage(rows, np.mean(achieved, axis=0))
    assert covered.min() >= 0.89 and 0.92 <= covered.mean() <= 0.98  # the Monte Carlo error of each is 0.02


def test_intervals_cover_in_thirty_clusters_only_if_they_allow_for_them():
    everyone = people(0, 400_000, sites=40_000)
    truths = [roc_auc_score(everyone.event, everyone.p), everyone.event.mean() / everyone.p.mean()]

    def covered(**design):
        options = {"risk": "p", "event": "event", "measures": ["auc", "oe_ratio"], "bootstrap": 0} | design
        results = (riskbook.validate(people(seed, 3000, sites=30), **options) for seed in range(1, 301))
        return coverage([[result.get("auc"), result.get("oe_ratio")] for result in results], truths)

    assert covered(cluster="site") == pytest.approx(0.95, abs=0.03)
    assert covered()[1] < 0.8
