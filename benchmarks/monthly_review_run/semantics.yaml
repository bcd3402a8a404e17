# What the tables mean. Edit it and refresh the run. Beside the data, it is where new runs start.
# Usual, in orders: In status, “cancelled” usually means that nothing was sold or paid. Rows whose status is
#   “cancelled” are left out. Rows left out: 167. Counting them too, freight would total 164,097.

tables:
  customers:
    one_row_is: [customer_id]
  order_lines:
    one_row_is: [order_id, line_no]
    measures:
      amount: {add: sum}
      quantity: {add: sum}
  orders:
    one_row_is: [order_id]
    time: order_date
    leave_out:
      status: [cancelled]
    measures:
      freight: {add: sum}
  products:
    one_row_is: [product_id]
  budget:
    one_row_is: [Month, Category]
    time: Month
    measures:
      Budget (EUR): {}
joins:
- {from: order_lines.order_id, to: orders.order_id}
- {from: order_lines.product_id, to: products.product_id}
- {from: orders.customer_id, to: customers.customer_id}
metrics:
  goods_revenue: {means: Line amounts of orders that are not cancelled, sql: SUM(order_lines.amount), unit: EUR}
  freight_billed: {means: 'Freight billed on orders that are not cancelled, once per order', sql: SUM(orders.freight),
    unit: EUR}
  billed_revenue: {means: 'Revenue: goods only, excluding freight as the budget does, without cancelled orders',
    sql: SUM(order_lines.amount), unit: EUR}
