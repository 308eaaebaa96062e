"""A shared vehicle: whose lots go to which markets, and who pays how much of the freight."""
