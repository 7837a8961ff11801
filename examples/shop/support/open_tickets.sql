SELECT t.id, t.subject, c.full_name, c.email, t.opened_at
FROM support_tickets t
JOIN customers c ON c.id = t.customer_id
WHERE t.closed_at IS NULL
ORDER BY t.opened_at;
