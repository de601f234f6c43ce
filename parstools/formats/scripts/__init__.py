"""What the commands of NEXUS and TNT files both declare: costs, and the terms of a search."""
