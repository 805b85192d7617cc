"""Whether two ads are the same job. Nothing here does I/O."""
