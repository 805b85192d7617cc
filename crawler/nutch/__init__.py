"""The commands for people who come from Nutch."""
