"""What only a shared vehicle's plan says, as codes with their English sentences."""

SENTENCES: dict[str, str] = {}
