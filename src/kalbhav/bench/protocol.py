"""What MandiBench fixes, whatever the product comes to forecast."""

SCORED_DAYS = 30  # from each origin
