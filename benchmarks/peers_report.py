"""The tables and the plot of `peers.py`."""

from pathlib import Path

from matplotlib.figure import Figure

from kalbhav.reports.charts import COLOURS, INK, MUTED, RULE

MODELS = {
    "analog": "analog",
    "mlforecast": "LightGBM (mlforecast)",
    "statsforecast": "AutoETS (statsforecast)",
    "chronos2_group": "Chronos-2",
}


def markdown(rows: list[dict[str, str]]) -> str:
    lines = [rows[0].keys(), ["---", *["--:"] * (len(rows[0]) - 1)], *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def seconds(figures: dict, stage: str) -> str:
    return f"{figures[f'{stage}_wall']:.1f} ({figures[f'{stage}_cpu']:.1f})"


def model_table(models: list[dict]) -> str:
    return markdown(
        [
            {
                "Model": MODELS[model["name"]],
                "Version": model["package"],
                "WQL": f"{model['wql']:.4f}",
                "80% range covers": f"{model['cov_80']:.1%}",
                "Training, s (CPU)": seconds(model, "training"),
                "Forecasting, s (CPU)": seconds(model, "forecast"),
                "Windows a second": f"{model['windows'] / model['forecast_wall']:,.0f}",
                "Peak memory, GB": f"{model['peak_gb']:.2f}",
            }
            for model in models
        ]
    )


def scorer_table(scorers: list[dict]) -> str:
    return markdown(
        [
            {
                "Scorer": scorer["package"],
                **{f"WQL, {horizon} days": f"{wql:.6f}" for horizon, wql in scorer["wql"].items()},
                "Scoring, s (CPU)": seconds(scorer, "scoring"),
                "Peak memory, GB": f"{scorer['peak_gb']:.2f}",
            }
            for scorer in scorers
        ]
    )


def plot(models: list[dict], title: str, file: Path) -> None:
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    for model, colour in zip(models, COLOURS, strict=False):
        forecasting, wql = model["forecast_wall"], model["wql"]
        in_all = forecasting + model["training_wall"]
        axes.plot([forecasting, in_all], [wql, wql], "o-", color=colour, markerfacecolor="white", markersize=8)
        axes.plot(forecasting, wql, "o", color=colour, markersize=8, label=MODELS[model["name"]])
    axes.plot([], [], "o", color=MUTED, markerfacecolor="white", markersize=8, label="with its training")
    axes.set(xscale="log", xlabel="Seconds to forecast (log scale)", ylabel="WQL over 30 days")
    axes.set_title(f"{title}: lower and further left is better", loc="left", color=INK, fontsize=11)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.margins(0.12)
    axes.grid(color=RULE, which="both", linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(file, dpi=130)
