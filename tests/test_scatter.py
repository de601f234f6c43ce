"""The Snakemake workflow, under its local executor."""

from harness import ROOT, output, shell

SNAKEMAKE = (
    f"snakemake -s '{ROOT}/examples/scatter/Snakefile' --cores 2 --scheduler greedy"
    " --config parts=3 replicates=12 thresholds=2,5"
)
# Stands in front of pars-mst, and is killed part-way through the second share.
DYING = """#!/bin/bash
if [[ "$*" == *2/3* ]]; then
    printf 'id1\\tid2\\tdistance\\tpart\\n' > "${@: -1}"
    kill -KILL $$
fi
PATH=${PATH#*:} exec pars-mst "$@"
"""


def test_a_killed_job_is_an_error_and_a_rerun_gives_the_one_shot_result(example):
    (example / "clusters.tsv").unlink()
    (example / "bin").mkdir()
    (example / "bin" / "pars-mst").write_text(DYING)
    (example / "bin" / "pars-mst").chmod(0o755)
    assert shell(f"PATH=$PWD/bin:$PATH {SNAKEMAKE}", cwd=example).returncode != 0
    assert not (example / "clusters.tsv").exists()

    output(SNAKEMAKE, cwd=example)
    clusters = output("pars-slink seqs.fasta | pars-cut --threshold 2,5", cwd=example)
    assert (example / "clusters.tsv").read_text() == clusters
    support = "pars-search --bootstrap 12 seqs.fasta | pars-consensus --onto tree.nwk"
    assert (example / "supported.nwk").read_text() == output(support, cwd=example)
