"""The local backend: each table as a typed Parquet file in the run folder."""
