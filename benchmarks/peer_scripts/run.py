"""The Python peers' side of each comparison: python run.py JOB INPUT [ARGUMENT]"""

import sys


def triangle(path: str, size: str) -> None:
    """hammingdist's one-byte mode is its fastest, but stops at 255."""
    import hammingdist

    read = hammingdist.from_fasta if size == "small" else hammingdist.from_fasta_large
    read(path).dump_lower_triangular("theirs.out")


def clusters(path: str, threshold: str) -> None:
    import fastcluster
    import hammingdist
    import numpy as np

    # A lower triangle read backwards is the upper one of the samples reversed.
    merges = fastcluster.single(
        np.asarray(hammingdist.from_fasta(path).lt_array)[::-1].astype(float)
    )
    print(1 + int((merges[:, 2] > float(threshold)).sum()))


def profiles(path: str) -> None:
    import numpy as np
    from scipy.spatial.distance import pdist

    alleles = np.loadtxt(path, np.int32, skiprows=1, converters={0: len})[:, 1:]
    print(round(pdist(alleles, "hamming").sum() * alleles.shape[1]))


def consensus(path: str) -> None:
    import dendropy

    trees = dendropy.TreeArray()
    trees.read(path=path, schema="newick", rooting="force-unrooted")
    print(trees.consensus_tree(min_freq=0.5000001).as_string("newick", suppress_annotations=True))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (triangle, clusters, profiles, consensus)}
    jobs[sys.argv[1]](*sys.argv[2:])
