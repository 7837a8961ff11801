DROP TABLE IF EXISTS borrowers;

CREATE TABLE borrowers AS
SELECT p.branch, p.email AS reach, max(l.lent_on) AS last_loan
FROM patrons p
JOIN loans l ON l.patron_id = p.id
GROUP BY p.branch, p.email;
