"""Makes a region from a Nutch set-up."""
