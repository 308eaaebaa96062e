"""A shared cold room: who stores how much, and when each lot is sold."""
