"""Run the server at login, under the system's service manager."""
