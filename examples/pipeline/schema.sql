CREATE TABLE patrons (id integer PRIMARY KEY, branch text, email text);
CREATE TABLE loans (id integer PRIMARY KEY, patron_id integer, lent_on date);
CREATE TABLE reminder_list (branch text, recipient text, last_loan date);
