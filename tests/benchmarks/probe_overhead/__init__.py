"""What the probe costs a page's thread. Run it as a module, with `--help`."""
