"""A study small enough to test, for simulated prices that end on 30 June 2024."""

SETTINGS = {
    "validate_from": "2024-04-01",
    "test_from": "2024-05-17",
    "model": "last_value",
    "markets": 2,
    "validation_markets": 1,
    "step_days": [1, 7],
    "train_steps": 40,
    "imputers": "softimpute-3",
    "nearest": 2,
    "inverse_strengths": 1,
    "trees": 5,
    "boosting_rates": 0.1,
    "adaboost_rates": 1,
    "hidden_markets": 3,
    "hidden_origins": 2,
    "hidden_quotes": [5, 30],
    "hidden_silences": [0, 60],
}
