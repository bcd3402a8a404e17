"""A file for each role that a model plays. Each gets a typed brief, and none can reach the run."""
