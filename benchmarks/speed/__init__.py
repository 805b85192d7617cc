"""The benchmark behind `make bench` and `make soak`. docs/design/performance.md gives the method."""
