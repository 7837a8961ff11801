SELECT subject, body
FROM support_tickets
WHERE closed_at IS NOT NULL;
