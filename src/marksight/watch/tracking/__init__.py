"""From frames to passes: what moves, which marks it carries, and when it has gone."""
