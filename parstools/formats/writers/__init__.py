"""The formats that pars-seq writes, and NEXUS trees."""
