"""Tables that stay on a Spark cluster. `spark_backend` can be imported without pyspark."""
