"""Names of times in languages other than English."""
