"""The formats that are read, by the names that --from takes, each with its reader's module."""

ALIGNMENTS = {
    "fasta": "alignments.fasta",
    "phylip": "alignments.phylip",
    "nexus": "nexus.alignment",
    "tnt": "tnt.alignment",
    "clustal": "alignments.clustal",
    "stockholm": "alignments.stockholm",
    "maple": "genomes.maple",
    "vcf": "genomes.variants",
    "usher": "genomes.variants",
    "table": "tables.characters",
}
TREES = {
    "newick": "trees.newick",
    "nexus": "nexus.trees",
    "tnt": "tnt.trees",
    "phyloxml": "trees.phyloxml",
    "usher": "genomes.usher",
}
DISTANCES = {"matrix": "distances.matrix", "pairs": "distances.pairs"}
