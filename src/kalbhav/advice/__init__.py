"""Sell or store, where and when: pure functions of an outlook and costs."""
