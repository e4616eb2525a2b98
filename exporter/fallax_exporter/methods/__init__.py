"""What differs between the tasks that recipes train."""
