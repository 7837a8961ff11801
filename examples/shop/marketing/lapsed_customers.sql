SELECT mask_email(c.email) AS audience_key, max(o.placed_at) AS last_order
FROM customers c
JOIN orders o ON o.customer_id = c.id
WHERE c.marketing_opt_in
GROUP BY c.id
HAVING max(o.placed_at) < now() - interval '180 days';
