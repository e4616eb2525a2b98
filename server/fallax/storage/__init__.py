"""The database: keys and readers' reports."""
