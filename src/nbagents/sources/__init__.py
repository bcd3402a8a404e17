"""Where tables come from (a `Source`) and where they are kept and queried during a run (a `Backend`)."""
