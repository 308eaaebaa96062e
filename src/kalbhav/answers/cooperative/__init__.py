"""A cold room's and a shared vehicle's plans in words, for the pages and the command line alike."""
