"""PostgreSQL: the embedded server, migrations, and every query on our tables."""
