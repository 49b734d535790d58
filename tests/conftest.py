import shlex
import signal
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from riskbook.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")
signal.signal(
    signal.SIGINT, signal.default_int_handler
)  # a background job ignores Ctrl-C, which some tests send


@pytest.fixture(scope="session")
def draw_cohort():
    """A small cohort from a known Cox model, with many ties and a column for every design."""

    def draw(seed, n=150, ties=True):
        rng = np.random.default_rng(seed)
        x, z, u = rng.normal(size=n), rng.integers(0, 2, n), rng.normal(size=n)
        clocks = np.array(
            [
                rng.uniform(1, 14, n),
                rng.exponential(10 * np.exp(-0.7 * x - 0.5 * z)),
                rng.exponential(25 * np.exp(-0.3 * u)),
            ]
        )
        time = np.ceil(clocks.min(axis=0)) if ties else clocks.min(axis=0)
        cause = clocks.argmin(axis=0)
        risk = {"old": -np.expm1(-0.5 * np.exp(0.7 * x)), "new": -np.expm1(-0.4 * np.exp(0.7 * x + 0.5 * z))}
        return pd.DataFrame(
            {
                "time": time,
                "cause": cause,
                "event": (cause == 1).astype(int),
                "x": x,
                "z": z,
                "u": u,
                "g": rng.choice(["a", "b", "c"], n),
                "w": rng.uniform(0.5, 3, n),
                "entry": np.floor(time * rng.uniform(0, 0.9, n)) * rng.integers(0, 2, n),
                **{name: p.round(2).clip(0.01, 0.99) if ties else p for name, p in risk.items()},
            }
        )

    return draw


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder, and return its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["riskbook", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
