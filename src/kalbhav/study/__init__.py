"""The method and experiments of "An Interpretable Produce Price Forecasting System for Small and Marginal Farmers in
India using Collaborative Filtering and Adaptive Nearest Neighbors", called "the paper" here."""
