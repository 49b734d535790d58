"""Print the results of simulations as Markdown."""

import numpy as np
import pandas as pd


def percent(hits: pd.DataFrame) -> pd.Series:
    """Each column's share, with its Monte Carlo standard error."""
    return hits.mean().map(lambda p: f"{100 * p:.1f} ± {100 * np.sqrt(p * (1 - p) / len(hits)):.1f}")


def show(table: pd.DataFrame) -> None:
    table = table.reset_index()
    for row in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
