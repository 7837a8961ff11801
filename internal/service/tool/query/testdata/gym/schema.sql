CREATE TABLE members (id int PRIMARY KEY, name varchar(40), town varchar(40), email varchar(80), phone varchar(40), ssn varchar(40), opted_in boolean);
CREATE TABLE lockers (id int PRIMARY KEY, club_id int, member_id int, size varchar(40), code varchar(40));
CREATE TABLE staff (login varchar(40), club_id int);
CREATE TABLE plans (id int PRIMARY KEY, title varchar(40), price decimal(20, 2));
CREATE TABLE injuries (id int PRIMARY KEY, member_id int, note varchar(40));
CREATE TABLE visits (id int PRIMARY KEY, member_id int, seen_at timestamp NULL);
CREATE TABLE drafts (id int);
CREATE VIEW mailing AS SELECT id, email AS reach FROM members;
CREATE VIEW all_lockers AS SELECT id, code FROM lockers;
