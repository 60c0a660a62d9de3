"""Reading what people say, and writing what is said back. Nothing here knows of any one skill."""
