# One folder for each language or use.
