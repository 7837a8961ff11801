CREATE OR REPLACE PROCEDURE refresh_reminders(quiet_since date)
LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM reminder_list;
  INSERT INTO reminder_list
  SELECT branch, lower(reach), last_loan
  FROM borrowers
  WHERE last_loan < quiet_since;
END
$$;
