"""MySQL and MariaDB, in the SQL that both accept."""
