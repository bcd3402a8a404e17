SELECT COALESCE(SUM(order_lines.amount),0) FROM order_lines JOIN orders USING (order_id) CROSS JOIN reporting_period p WHERE CAST(order_date AS DATE) BETWEEN p.first_day AND p.last_day
