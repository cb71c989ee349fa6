"""Speed and memory measurements. docs/performance.md has the method."""
