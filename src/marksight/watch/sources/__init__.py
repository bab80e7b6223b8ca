"""Where frames come from: recordings, live streams and folders of stills."""
