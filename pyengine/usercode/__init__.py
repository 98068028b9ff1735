"""The loader of users' scenes and benchmarks."""
