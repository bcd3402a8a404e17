"""The run folder and the script runner."""
