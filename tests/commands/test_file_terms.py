"""What commands other than the search do with a file's step matrices and search terms."""

from harness import failure, output, shell

ROWS = "xread 2 4 a 00 b 01 c 11 d 11;\n"
COSTED = ROWS + "costs . = 0/1 2; ccode ( .;"


def test_distances_refuse_costs_and_pass_over_search_terms():
    assert "gives them costs" in failure("pars-dist", COSTED)
    found = shell("pars-dist", ROWS + "outgroup z; piwe=0; force [a z]; constrain =;")
    assert (found.stdout, found.stderr) == (output("pars-dist", ROWS), "")


def test_an_order_replaces_a_matrix():
    text = output("pars-seq --ordered 1", COSTED)
    assert "ccode + 0;" in text and "costs 1 = 0/1 2;" in text


def test_what_fasta_cannot_hold_is_said():
    notes = shell("pars-seq --to fasta", COSTED + "outgroup a; piwe=; force [a b]; const=;").stderr
    assert "cannot hold step matrices, an outgroup, constraints or implied weights" in notes
