import datetime
import io
import random

import numpy as np
import openpyxl
import pytest

from parstools.errors import DataError
from parstools.formats.tables import metadata
from parstools.methods.clusters.attributes import date_spans
from parstools.model.partition import Partition

from harness import source_of


def dates_of(words, order=None):
    names = [f"s{row}" for row in range(len(words))]
    text = "id\tdate\n" + "".join(f"{name}\t{word}\n" for name, word in zip(names, words))
    return metadata.read(source_of(text), names, None, order).dates


def periods(words, order=None):
    dates = dates_of(words, order)
    return [dates.values[code] if code >= 0 else None for code in dates.codes]


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%Y-%m-%dT%H:%M:%SZ",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%m/%d/%y %I:%M %p",
        "%d-%b-%Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %d, %Y",
        "%d %B %Y",
        "%Y-%b-%d",
    ],
)
def test_what_strftime_writes_is_read_back(layout):
    rng = random.Random(1)
    days = [datetime.date(1970, 1, 1) + datetime.timedelta(rng.randrange(30000)) for _ in range(60)]
    found = periods([day.strftime(layout) for day in days])
    assert found == [(day, day, str(day)) for day in days]


@pytest.mark.parametrize(
    ("words", "first", "last", "text"),
    [
        (["1991", "1991-XX-XX", "1991-xx-15", "1991-00-00"], "1991-01-01", "1991-12-31", "1991"),
        (["2020-02", "2020-02-XX", "Feb-2020", "2/2020"], "2020-02-01", "2020-02-29", "2020-02"),
        (["20XX", "20XX-XX-XX"], "2000-01-01", "2099-12-31", "20XX"),
    ],
)
def test_a_partial_date_is_an_interval(words, first, last, text):
    assert {tuple(map(str, period)) for period in periods(words)} == {(first, last, text)}


def test_missing_dates():
    assert periods(["", "?", "NA", "Not collected", "XXXX-XX-XX"]) == [None] * 5


@pytest.mark.parametrize(
    ("words", "order", "message"),
    [
        (["2020", "03/04/2020"], None, ":3: '03/04/2020' may have.*--dates dmy.mdy"),
        (["13/04/2020", "04/13/2020"], None, ":3: .*write all dates in one way"),
        (["13/04/2020"], "mdy", "no date with its month first"),
        (["20-03-15"], None, "may start or end with its year"),
        (["2021-02-29"], None, "is no date"),
        (["2020.10"], None, "is no date"),
        (["Mar-20"], None, "is no date"),
        (["43895"], None, "format the cells as dates"),
    ],
)
def test_nothing_unclear_is_guessed(words, order, message):
    with pytest.raises(DataError, match=message):
        dates_of(words, order)


def test_the_order_is_needed_only_where_it_matters():
    assert periods(["03/03/2020"])[0].text == "2020-03-03"
    assert periods(["03/04/2020"], "dmy")[0].text == "2020-04-03"
    assert periods(["03/04/2020"], "mdy")[0].text == "2020-03-04"


def test_a_workbooks_dates():
    book, file = openpyxl.Workbook(), io.BytesIO()
    cells = [datetime.date(2020, 3, 4), datetime.datetime(2020, 4, 3, 9, 30), 2019, "2018-05"]
    for row in [("id", "Date"), *zip("abcd", cells)]:
        book.active.append(row)
    book.save(file)
    dates = metadata.read(source_of(file.getvalue()), list("abcd"), None, None).dates
    found = [dates.values[code].text for code in dates.codes]
    assert found == ["2020-03-04", "2020-04-03", "2019", "2018-05"]


def test_a_clusters_first_and_last_dates_hold_all_the_others():
    rng = random.Random(2)
    choices = ["20XX", "2020", "2020-01", "2020-01-01", "2020-12", "2020-12-31", "2019-06", "NA"]
    words = rng.choices(choices, k=300)
    partition = Partition.from_groups(words, np.array(rng.choices(range(100), k=300)))
    period_of = dict(zip(words, periods(words)))
    for group, span in zip(partition.members(), date_spans(partition, dates_of(words))):
        known = [period_of[word] for word in group if word != "NA"]
        latest = max(known, key=lambda period: (period.last, period.first), default=None)
        assert span == ((min(known), latest) if known else None)
