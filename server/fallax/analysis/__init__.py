"""From text to findings. Nothing here knows of HTTP or the terminal."""
