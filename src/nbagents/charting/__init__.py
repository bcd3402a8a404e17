"""From a recorded table to the description of its chart. Nothing here draws, or needs pandas."""
