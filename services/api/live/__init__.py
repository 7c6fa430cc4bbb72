"""Live updates: who is subscribed to which table, and the frames that they are sent."""
