"""The words and figures of a report: references, units, conditions, number formats and fixed phrases."""
