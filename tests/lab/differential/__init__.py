"""Configurations, good and broken, for keelson and the real programs to judge."""
