-- The view's login is customers.email, so it needs the mask too.
SELECT mask_email(login) AS customer, country, orders, spent
FROM customer_summary
ORDER BY spent DESC
LIMIT 100;
