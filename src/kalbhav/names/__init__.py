"""From what someone typed to a key: spelling, sound, aliases, local names and commodity classes."""
