#!/usr/bin/env bash
# Simulate the example data in a folder, and run the whole pipeline on it: demo.sh FOLDER
set -euo pipefail

python "$(dirname "$0")/simulate.py" "$1"
cd "$1"
show() {
    printf '\n$ %s\n' "$1"
    bash -eo pipefail -c "$1"
}

show 'pars-dist seqs.fasta | pars-slink | pars-cut --threshold 2,5 -o clusters.tsv'
show 'pars-fscore clusters.tsv places.tsv'
show 'pars-mst seqs.fasta | pars-fitch -a seqs.fasta'
show 'pars-search seqs.fasta -o tree.nwk'
show 'pars-coal --sample 200 species.nwk -o genes.nwk'
show 'pars-mrp genes.nwk | pars-draw'
show 'pars-quartet --outgroup earwig genes.nwk'
show 'pars-mst --to edges seqs.fasta | pars-draw --colour places.tsv -o outbreak.svg'
printf '\nThe data and results are in %s\n' "$1"
