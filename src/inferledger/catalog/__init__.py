"""Facts about rounds, benchmarks, accelerators and organisations: data files and their loaders."""
