"""NEXUS (Maddison, Swofford and Maddison 1997): matrices, their assumptions, and trees."""
