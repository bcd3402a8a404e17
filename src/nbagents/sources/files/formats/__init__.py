"""Each format of file or variable, as a grid of cells."""
