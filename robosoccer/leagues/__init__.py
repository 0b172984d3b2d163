"""Every pair of policies played home and away, with ratings."""
