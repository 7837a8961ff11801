apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: internal-data
  description: Restricts nothing. It records that someone has looked at these tables.
spec:
  selector:
    tables: [customers, customer_summary, orders, order_items, products]
  classification:
    sensitivity: internal
    category: sales
