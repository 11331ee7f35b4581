"""The schema of each format version, and the migrations between them. No domain class is imported here."""
