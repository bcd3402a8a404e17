SELECT 100.0 * (a.value - b.value) / NULLIF(b.value,0) FROM billed_in_period a, billed_year_ago b
