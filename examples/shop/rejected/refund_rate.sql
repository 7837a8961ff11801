SELECT avg((p.amount < 0)::int) AS refund_rate
FROM payments p;
