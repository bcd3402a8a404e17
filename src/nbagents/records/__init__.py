"""The typed records that a run folder stores. Changing one changes the folder's format."""
