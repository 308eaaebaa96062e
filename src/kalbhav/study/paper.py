"""What the paper reports, to stand beside a rerun. Each row has a figure for each of STEP_DAYS."""

from datetime import date

TITLE = (
    "An Interpretable Produce Price Forecasting System for Small and Marginal Farmers in India using Collaborative "
    "Filtering and Adaptive Nearest Neighbors"
)
VALIDATE_FROM = date(2017, 1, 1)
TEST_FROM = date(2017, 11, 26)
TEST_TO = date(2018, 6, 24)
STEP_DAYS = (1, 7, 14, 28)
CROPS = ("brinjal", "cauliflower", "green chilli", "mango", "pointed gourd", "tomato")
# The two counts of neighbours that its Figure 6 draws.
FIGURE_COUNTS = (2, 28)

Table = dict[str, dict[str, tuple[float | None, ...]]]

TABLE_1: Table = {
    "raw": {
        "LR": (0.65, 0.60, 0.57, 0.64),
        "RF": (0.71, 0.63, 0.63, 0.68),
        "GB": (0.69, 0.63, 0.61, 0.68),
        "AB": (0.71, 0.63, 0.61, 0.65),
    },
    "balanced": {
        "LR": (0.39, 0.36, 0.41, 0.49),
        "RF": (0.57, 0.50, 0.53, 0.57),
        "GB": (0.55, 0.49, 0.52, 0.56),
        "AB": (0.51, 0.46, 0.51, 0.54),
    },
}
TABLE_2: Table = {
    "raw": {
        "LR": (0.56, 0.35, 0.30, None),
        "RF": (0.76, 0.44, 0.67, None),
        "GB": (0.74, 0.46, 0.60, None),
        "AB": (0.76, 0.41, 0.50, None),
    },
    "balanced": {
        "LR": (0.52, 0.35, 0.30, None),
        "RF": (0.60, 0.42, 0.67, None),
        "GB": (0.55, 0.48, 0.60, None),
        "AB": (0.59, 0.40, 0.50, None),
    },
}
TABLE_3: Table = {
    "rmse": {
        "RFNN": (7.81, 14.81, 6.57, 2.12),
        "LiR": (12.07, 14.91, 6.58, 2.02),
        "RFR": (7.50, 14.82, 6.53, 2.18),
        "GBR": (7.80, 14.81, 6.52, 2.13),
        "ABR": (10.03, 14.27, 6.47, 4.78),
    }
}
