"""What "auto" does about noise. docs/noise.md explains it; then read watch.py, search.py and belief.py."""
