"""Write the two tables that `rosner-colditz-illustrative` takes from the synthetic Nurses' Health Study."""

from riskbook.analyses.rosner.nhs_cts import simulate_nhs
from riskbook.models.hormone_use import fit_use_models
from riskbook.models.life_history import read_histories
from riskbook.resources import locate

SAMPLE = 1000

if __name__ == "__main__":
    nurses, folder = simulate_nhs(seed=1), locate("data", "breast-cancer")
    models = fit_use_models(read_histories(nurses), nurses["time"].to_numpy())
    table = models.to_table().round(4).assign(standing="illustrative")
    table.to_csv(folder / "hormone_use.csv", index=False, lineterminator="\n")
    baseline = nurses.head(SAMPLE).loc[:, "age":"current_hormones"]
    baseline.to_csv(folder / "population.csv", index=False, float_format="%g", lineterminator="\n")
