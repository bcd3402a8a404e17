"""What git gets of a run: the files and the part of its state that hold no rows and no personal values."""
