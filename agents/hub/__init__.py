"""The server's side of a machine: handing out work, and storing what is reported."""
