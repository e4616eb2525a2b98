"""Read files, streams and web pages as text to analyse."""
