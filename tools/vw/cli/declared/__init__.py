"""The commands and their flags. Each loads its code only when run, so that `--help` is quick."""
