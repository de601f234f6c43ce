import pytest

from harness import failure, output, real_data, shell, table

FILES = {
    "one.fa": ">a\nACGT-N\n>b\nACRT?A\n>c\nNNNNNC\n",
    "two.fa": ">c\nGG\n>d\nGT\n>a\nGT\n",
    "shape.nex": """#NEXUS
        begin data; dimensions ntax=3 nchar=4; format symbols="012";
        charstatelabels 1 tail / absent short long, 3 horn;
        matrix a 0010 b 2{01}11 d 1?1- ; end;
        begin assumptions; charset head = 3-4; typeset * t = ord: 1; wtset * w = 3: 2;
        exset * x = 4; end;""",
    "traits.csv": "id,skin,legs\na,fur,2\nb,scales,4\nc,fur,8\n",
    "map.tsv": "old\tnew\na\tb\nb\ta\nabsent\tz\n",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def rows(fasta):
    return " ".join(record.replace("\n", "=", 1).strip() for record in fasta.split(">")[1:])


@pytest.mark.parametrize(
    ("arguments", "expected", "note"),
    [
        ("one.fa", "a=ACGT-N b=ACRT?A c=NNNNNC", ""),
        ("one.fa --gaps state", "a=ACGT-N b=ACRT?A c=NNNNNC", ""),
        ("one.fa --ambiguous missing --drop a", "b=ACNT?A c=NNNNNC", ""),
        ("one.fa --samples c,a --rename map.tsv", "b=ACGT-N c=NNNNNC", "called 'absent'"),
        ("one.fa --min-called 0.5", "a=ACGT-N b=ACRT?A", "--min-called dropped 1 sample: 'c'"),
        ("one.fa --max-ambiguous 0", "a=ACGT-N c=NNNNNC", "dropped 1 sample: 'b'"),
        ("one.fa --exclude 1-5 --min-called 1", "b=A c=C", "excluded sites (5)"),
        ("one.fa --variable", "a=N b=A c=C", ""),
        ("one.fa --variable --gaps state", "a=-N b=?A c=NC", ""),
        ("one.fa two.fa --to fasta", "a=ACGT-NGT b=ACRT?A?? c=NNNNNCGG d=??????GT", "sets"),
        ("one.fa two.fa --exclude one --drop b --to fasta", "a=GT c=GG d=GT", "excluded"),
        ("shape.nex --to fasta", "a=001 b=2{01}1 d=1?1", "cannot hold weights, ordering"),
        ("shape.nex --to fasta --no-assumptions", "a=0010 b=2{01}11 d=1?1-", "labels"),
        ("traits.csv --to fasta", "a=02 b=14 c=08", "state labels"),
        ("<(printf '>a\\nacgu\\n')", "a=ACGU", ""),
        ("<(printf '>a\\nacgN\\n') --literal", "a=acgN", ""),
    ],
)
def test_to_fasta(folder, arguments, expected, note):
    result = shell(f"pars-seq {arguments}", cwd=folder)
    assert rows(result.stdout) == expected
    assert note in result.stderr and bool(note) == bool(result.stderr)


def test_stats(folder):
    for options in ("", "--gaps state --exclude 5 --no-assumptions"):
        found = table(output(f"pars-seq one.fa --to stats {options}", cwd=folder))
        assert list(found[0]) == ["id", "called", "missing", "ambiguous", "called_fraction"]
        counts = [[int(row[key]) for key in ("called", "missing", "ambiguous")] for row in found]
        gap = not options
        assert counts == [[4, 1 + gap, 0], [4, 0 + gap, 1], [1, 4 + gap, 0]]
        assert float(found[0]["called_fraction"]) == 4 / (5 + gap)


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ("shape.nex", "#NEXUS"),
        ("traits.csv", "id\tskin\tlegs\na\tfur\t2\n"),
        ("<(pars-seq one.fa --to phylip)", "3 6\na          ACGT-N\n"),
        ("<(pars-seq shape.nex --to tnt)", "nstates"),
        ("<(printf 'CLUSTAL\\n\\n\\na ACGT\\nb ACGA\\n')", ">a\n"),
        ("one.fa two.fa", "#NEXUS"),
        ("one.fa --weight 2:1", "#NEXUS"),
        ("traits.csv --ordered legs", "#NEXUS"),
        ("one.fa --rename <(printf 'old\\tnew\\na\\tx y\\n')", "#NEXUS"),
        ("one.fa -o out.tnt; cat out.tnt", "nstates dna"),
        ("one.fa -o out.phy.gz; gzip -dc out.phy.gz", "3 6\n"),
        ("one.fa -o out.txt; cat out.txt", ">a"),
        ("one.fa -o out.nex --to table; cat out.nex", "id\t1\t2"),
    ],
)
def test_the_choice_of_format(folder, arguments, start):
    assert output(f"pars-seq {arguments}", cwd=folder).startswith(start)


@pytest.mark.parametrize("to", ["nexus", "tnt"])
def test_the_length_of_a_join_is_the_sum_of_its_parts(folder, to):
    (folder / "tree").write_text("((a,c),(b,d));")
    output(f"pars-seq one.fa shape.nex two.fa traits.csv --to {to} -o all", cwd=folder)
    lengths = {"one": 1, "shape": 2, "two": 1, "traits": 3}
    assert output("pars-fitch -a all tree", cwd=folder) == f"{sum(lengths.values())}\n"
    for name, length in lengths.items():
        assert output(f"pars-fitch -a all --exclude {name} tree", cwd=folder) == f"{7 - length}\n"
    again = output("pars-seq all --to nexus", cwd=folder)
    assert "MIXED(DNA:1-6,STANDARD:7-10,DNA:11-12,STANDARD:13-14)" in again
    assert "CHARSET head = 9-10;" in again and "7 tail / absent short long" in again


def test_an_ordered_column_keeps_its_distances(folder):
    script = "pars-seq traits.csv --ordered legs | pars-fitch -a - <(echo '(a,b,c);')"
    assert output(script, cwd=folder) == "7\n"
    halves = "id,size\na,1\nb,1.5\n"
    assert "whole steps" in failure("pars-seq -q --ordered size --to nexus", halves)


@pytest.mark.parametrize("to", ["nexus", "tnt", "fasta", "table"])
@pytest.mark.parametrize(
    ("form", "matrix", "length"),
    [
        ('datatype=dna symbols="01*"', "a AR0* b CAN* c NT1A", 4),
        ('symbols="ACGTN"', "a ACGT b ACGN c ACGT", 1),
        ('symbols="+-" gap=~', "a +-+- b ++-- c ?-++", 3),
        ('respectcase symbols="aAbB"', "a aaBb b AaBb c aAbb", 3),
    ],
)
def test_unusual_symbols_keep_their_meaning(to, form, matrix, length, tmp_path):
    text = f"#NEXUS\nbegin data; dimensions ntax=3 nchar=4; format {form}; matrix {matrix}; end;"
    (tmp_path / "tree").write_text("(a,b,c);")
    result = shell(f"pars-seq --to {to}", text)
    advised = result.stderr.partition("read this with")[2].split("\n")[0]
    assert output(f"pars-fitch tree -a - {advised}", result.stdout, tmp_path) == f"{length}\n"


@pytest.mark.parametrize(("to", "row"), [("nexus", "c Z"), ("tnt", "c 2")])
def test_a_files_own_order_of_symbols(to, row):
    text = """#NEXUS
        begin data; dimensions ntax=3 nchar=1; format symbols="5AZ"; matrix a 5 b 5 c Z; end;
        begin assumptions; options deftype=ord; end;"""
    written = output(f"pars-seq --to {to}", text)
    assert row in written and output("pars-fitch <(echo '(a,b,c);') -a -", written) == "2\n"


def test_sets_and_labels_follow_their_sites(folder):
    text = output("pars-seq shape.nex --variable", cwd=folder)
    assert "NCHAR=2" in text and "CHARSET head = 2;" in text and "EXSET * excluded = 2;" in text
    assert "1 tail" in text and "horn" not in text and "WTSET" not in text


def test_renaming_comes_before_the_join(folder):
    script = "pars-seq one.fa two.fa --rename <(printf 'old\\tnew\\nd\\tb\\n') --to fasta"
    assert rows(output(script, cwd=folder)) == "a=ACGT-NGT b=ACRT?AGT c=NNNNNCGG"


def test_an_absent_sample_in_a_long_alignment(tmp_path):
    (tmp_path / "long.fa").write_text(">a\n" + "ACGT" * 40_000 + "\n")
    for threads in (1, 3):
        text = output(f"pars-seq -j{threads} long.fa - --to fasta", ">b\nAC\n", tmp_path)
        assert rows(text) == f"a={'ACGT' * 40_000}?? b={'?' * 160_000}AC"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("one.fa two.fa --drop d,x", "no sample is called 'x'; check --drop"),
        ("one.fa --drop a,b,c", "no sample is left"),
        ("one.fa --min-called 1", "no sample passes --min-called"),
        ("one.fa --samples a --variable", "no site varies"),
        ("one.fa --rename <(printf 'old\\tnew\\na\\tc\\n')", "both be called 'c'"),
        ("one.fa shape.nex --to fasta", "cannot hold DNA beside discrete data; use --to nexus"),
        ("one.fa shape.nex --to phylip", "cannot hold DNA beside discrete data"),
        ("<(echo 'id,x'; seq 40 | sed 's/.*/s&,w&/') --to tnt", "40 states"),
        ("<(printf '>a\\nAC\\n>A\\nAC\\n') --to nexus", "cannot tell 'a' from 'A'"),
        ("<(printf '>a@b\\nAC\\n') --to tnt", "'@' in the name 'a@b'; use --rename"),
        ("<(printf 'id,x\\na b,u\\n') --to phylip", "blank in the name 'a b'"),
        ("<(printf 'id,x\\na b,u\\n') --to fasta", "blank in the name 'a b'"),
    ],
)
def test_failures(folder, arguments, words):
    assert words in failure(f"pars-seq -q {arguments}", cwd=folder)


@pytest.mark.parametrize(
    "name",
    ["Zanol2014.nex", "papilloma140_aa.fasta", "its354.fasta"]
    + [f"morphology/{name}" for name in ("Nesbitt.nex", "cynmix.nex", "Mirande.tnt")],
)
def test_real_matrices_keep_their_length(name, tmp_path):
    script = """
        pars-seq "$DATA" --to stats | cut -f1 | sed '1s/.*/old\tnew/; 2,$s/.*/&\t&/' |
            awk -F'\t' -v OFS='\t' '{gsub(/ /, "_", $2); print}' > map
        tail -n +2 map | cut -f2 | awk '{tree = NR > 1 ? "(" tree "," $0 ")" : $0}
            END {print tree ";"}' > tree
        pars-fitch -a "$DATA" tree
        for to in nexus tnt; do
            pars-seq "$DATA" --rename map --to $to | pars-fitch -a - tree
            pars-seq "$DATA" --rename map --to $to --variable | pars-seq | pars-fitch -a - tree
        done
    """
    lengths = output(script, cwd=tmp_path, DATA=real_data(name)).split()
    assert lengths == lengths[:1] * 5


def test_filtered_allele_profiles_are_still_alleles():
    profiles = "#FILE\tl1\tl2\tl3\na\t1\t12\tINF-3\nb\t0\t14\t3\nc\t2\tLNF\t4\nd\t0\t0\t0\n"
    again = shell("pars-seq -q --min-called 0.5 | pars-dist --to pairs", profiles)
    assert "read 3 allele profiles of 3 loci" in again.stderr
    assert [row["distance"] for row in table(again.stdout)] == ["1", "2", "1"]
