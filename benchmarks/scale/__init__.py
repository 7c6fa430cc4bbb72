"""What more nodes and more workers cost."""
