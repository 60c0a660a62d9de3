"""The household's data, in the shapes that several services share."""
