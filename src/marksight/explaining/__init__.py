"""One HTML page that shows how a picture was read."""
