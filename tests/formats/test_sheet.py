import random

import pytest

from parstools.errors import DataError
from parstools.formats import source
from parstools.formats.tables import sheet, tsv

from harness import source_of

COLUMNS = [["a", "b", "c"], ["1", "1", "2"], ["red", "blue", "red"]]


def columns_of(text):
    found = sheet.by_sample(sheet.read(source_of(text)))
    return found.header[1:], [found.column(index) for index in range(len(found.header))]


@pytest.mark.parametrize(
    "text",
    [
        "id,n,hue\na,1,red\nb,1,blue\nc,2,red",
        "\ufeffid;n;hue\r\na;1;red\r\nb;1;blue\r\nc;2;red\r\n",
        "sep=|\nid|n|hue\na|1|red\nb|1|blue\nc|2|red\n",
        "Survey, 2020\nsnail,n,hue\na,1,red\nb,1,blue\nc,2,red\n",
        "Survey;;;;\nBy:;Ann;;;\n;;;;\nid;n;hue;;\na;1;red;;\n;;;;\nb;1;blue;;\nc;2;red;;\n",
        "id,n,hue\na,1,red\nb,1,blue\nc,2,red\n,,\nCounted in May,,\n",
        'id , n , hue\n a , 1 , "red" \nb,1\xa0,blue\nc,"2",red\n',
        "\tid\tn\thue\n\ta\t1\tred\n\tb\t1\tblue\n\tc\t2\tred\n",
        "n\thue\na\t1\tred\nb\t1\tblue\nc\t2\tred\n",
        '"n" "hue"\n"a" 1 "red"\n"b" 1 "blue"\n"c" 2 "red"\n',
        '"","id","n","hue"\n"1","a",1,"red"\n"2","b",1,"blue"\n"5","c",2,"red"\n',
        "id\tn\thue\n1\ta\t1\tred\n2\tb\t1\tblue\n3\tc\t2\tred\n",
        "id,n,hue\na,1,red,\nb,1,blue,\nc,2,red,\n",
        "id,n,hue\na,1,red\nid,n,hue\nb,1,blue\nc,2,red\n",
        "id,n,hue,Remarks\na,1,red,seen twice\nb,1,blue,\nc,2,red,\nTotal,4,,\n",
        "n,hue,species\n1,red,a\n1,blue,b\n2,red,c\n",
        "n,id,hue\n1,a,red\n1,b,blue\n2,c,red\n",
        "# made by a program, today, here\n#FILE,n,hue\na,1,red\nb,1,blue\nc,2,red\n",
    ],
)
def test_every_layout_gives_the_same_table(text):
    assert columns_of(text) == (["n", "hue"], COLUMNS)


@pytest.mark.parametrize("top", ["n\n", ",n\n", "Title\nid,n\n", "Title,\nsnail,n\n"])
def test_two_columns(top):
    assert columns_of(top + "a,1\nb,1\nc,2\n") == (["n"], COLUMNS[:2])


@pytest.mark.parametrize("names", ["1,2,3", "1,2,40", "2021,2019,2020"])
def test_columns_may_be_named_by_numbers(names):
    assert columns_of(f"plot,{names}\na,1,2,0\nb,0,2,3\n")[0] == names.split(",")


def test_double_spacing_does_not_make_an_empty_sample_a_note():
    assert columns_of("id,n\n\na,1\n\nb,2\n\nc,\n")[1][0] == ["a", "b", "c"]


def test_numbered_samples_are_not_row_numbers():
    assert columns_of(",x,y\n1,5,a\n2,6,a\n")[1][0] == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,n,hue\na,1,red\nb,1\nc,2,red\n", ":3: the row 'b' has 2 cells"),
        ("id,n\na,1\nb,c,1\nd,2\n", ":3: '1' is in column 3"),
        ('id,n\na,1\n"b,1\n', ":3: a quote opens"),
        ('id,n\n"a\nb",1\nc,1\nc,2\n', ":5: the name 'c' is repeated"),
        ("id,n\na,1\n,2\n", ":3: a sample has no name"),
        ("a,1,red\nb,1,blue\nc,2,red\n", ":1: the row 'a' looks like a sample"),
        ("id,n,hue\na,1,red\nb,2,red\nMean,1.5,\n", ":4: the row 'Mean' looks like a summary"),
        ("id,n\n", "expected a table"),
        (",,\n,,\n", "expected a table"),
        ("some words\nand more\n", "expected a table"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(DataError, match=message):
        columns_of(text)


@pytest.mark.parametrize("chunk", [64, source.CHUNK])
def test_any_name_comes_back_from_our_tsv(chunk, monkeypatch):
    monkeypatch.setattr(source, "CHUNK", chunk)
    rng = random.Random(1)
    parts = [*"\t\n\"', ;#=0é\xa0", "NA", "007", "id", "1e3", "123456", "sep="]
    for _ in range(300):
        names = sorted({"".join(rng.choices(parts, k=rng.randint(1, 4))) for _ in range(9)})
        names = rng.sample(names, rng.randint(1, len(names)))
        text = b"".join(tsv.write(["id", "n"], [[name, 1] for name in names]))
        assert columns_of(text)[1][0] == names


def test_damaged_text_gives_a_sheet_or_a_clean_error():
    rng = random.Random(2)
    read = 0
    for _ in range(1500):
        text = "".join(rng.choices([*',,,;\t\n\n"" 01a#', "id", "sep="], k=rng.randint(1, 30)))
        try:
            found = sheet.by_sample(sheet.read(source_of(text)))
        except DataError:
            continue
        read += 1
        assert found.cells.shape == (len(found.lines), len(found.header))
    assert read
