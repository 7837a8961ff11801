"""Write the patrons who have not borrowed lately to a file, for the mailing house."""
import csv
import sys

import psycopg

QUERY = """
    SELECT branch, recipient
    FROM reminder_list
    WHERE branch = %s
"""

with psycopg.connect() as connection:
    rows = connection.execute(QUERY, (sys.argv[1],))
    csv.writer(sys.stdout).writerows(rows)
