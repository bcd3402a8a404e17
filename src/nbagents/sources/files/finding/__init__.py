"""Which rows of a sheet are the header, which are records and which are neither."""
