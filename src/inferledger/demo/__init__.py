"""Made-up rounds, for the demo, the tests and the benchmarks."""
