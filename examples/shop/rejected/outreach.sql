WITH recent AS (
    SELECT c.id, lower(c.email) AS contact, max(o.placed_at) AS last_order
    FROM customers c
    JOIN orders o ON o.customer_id = c.id
    GROUP BY c.id
)
SELECT r.contact, r.last_order
FROM recent r
WHERE r.last_order > now() - interval '30 days';
