"""What supervisord lacks: it finds hangs, hurries restarts, and recycles what has grown."""
