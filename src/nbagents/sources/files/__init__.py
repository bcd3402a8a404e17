"""Reading files as people save them: finding the table in each, and typing its columns."""
