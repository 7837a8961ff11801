INSERT INTO members VALUES
  (1, 'Ann', 'Leeds', 'CANARY-ann@example.com', 'CANARY-1', 'CANARY-s1', true),
  (2, 'Bob', 'York', 'CANARY-bob@example.com', 'CANARY-2', 'CANARY-s2', false),
  (3, 'Cy', 'Leeds', NULL, NULL, NULL, true);
INSERT INTO lockers VALUES (20, 4, 1, 'CANARY-size', 'CANARY-code'), (10, 3, 1, 'S', '11'), (11, 3, 2, 'L', '12'), (21, 4, 3, 'S', 'CANARY-code');
INSERT INTO staff VALUES ('kim', 3), ('CANARY-login', 4), ('o''neil', 3);
INSERT INTO plans VALUES (1, 'Day', 7.50), (2, 'Life', 12345678901234567.89);
INSERT INTO injuries VALUES (1, 1, 'knee');
INSERT INTO visits VALUES (1, 1, CURRENT_TIMESTAMP - INTERVAL '2' DAY), (2, 1, CURRENT_TIMESTAMP - INTERVAL '90' DAY);
ALTER TABLE members ADD COLUMN added varchar(40) DEFAULT 'CANARY-added';
ALTER TABLE plans ADD COLUMN added varchar(40) DEFAULT 'CANARY-added';
