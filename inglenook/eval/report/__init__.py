"""One HTML file that holds its own plots and sound."""
