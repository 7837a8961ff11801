-- The star is harmless: only id and country leave the CTE.
WITH buyers AS (
    SELECT * FROM customers
)
SELECT b.country, date_trunc('month', o.placed_at) AS month, sum(o.total) AS revenue
FROM orders o
JOIN buyers b ON b.id = o.customer_id
WHERE o.status = 'paid'
GROUP BY 1, 2
ORDER BY 2, 3 DESC;
