"""Making the wordnets that the package holds."""
