SELECT p.category, p.name, sum(i.quantity * i.unit_price) AS revenue,
       rank() OVER (PARTITION BY p.category ORDER BY sum(i.quantity * i.unit_price) DESC) AS place
FROM order_items i
JOIN products p ON p.id = i.product_id
GROUP BY p.category, p.name;
