"""Discord and Slack clients of a Fallax server."""
