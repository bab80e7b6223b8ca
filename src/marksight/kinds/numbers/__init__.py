"""Numbers on Persian documents: how a line splits into them, and which kind each is."""
