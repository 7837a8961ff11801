SELECT paid_at::date AS day, count(*) AS payments, sum(amount) AS takings
FROM payments
GROUP BY 1;

-- govlint: ignore opaque-sql -- the procedure only refreshes the ledger's totals
CALL refresh_ledger();
