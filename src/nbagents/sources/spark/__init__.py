"""Tables that stay on a Spark cluster. `sources` and `opening` can be imported without pyspark."""
