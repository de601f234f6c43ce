"""The formats that show themselves by how their text starts. Delimited text does not."""

import re

from parstools.errors import DataError
from parstools.formats.source import Source

# Repeats are possessive, so that no text makes a match slow.
_COMMENTS = rb"(?:\[[^\]]*+\]\s*+)*+"
_TNT_COMMANDS = rb"(?:(?!\()[^;]{0,2000}+;\s*+){0,50}?"
_XREAD = rb"xread\s*+['\d]"
# Between semicolons, "tread (mm)" could head a table's column.
_TREAD = rb"tread\s*+(?:'|\([^();]*+\(|\((?:\s*+[^\s();]++){3})"
# PHYLIP and PAML put a line of counts before their trees.
_COUNTED_TREES = rb"\d++(?:[ \t]++\d++)?[ \t]*+\n\s*+%s\((?:\(|[^;]*+;)" % _COMMENTS
_VCF = rb"##fileformat=VCF|(?:##.*+\n)*+#CHROM\s++POS\s++ID\s"
_SIGNATURES = {
    "vcf": _VCF,
    "stockholm": rb"# STOCKHOLM",
    "nexus": _COMMENTS + rb"(?i:#\s?nexus\b|begin\s++\w++\s*+;)",
    "fasta": rb"(?:[;#].*+\s*+)*+>",
    "tnt": rb"(?i:tread\s*+\(|%s(?:%s|%s))" % (_TNT_COMMANDS, _XREAD, _TREAD),
    "newick": _COMMENTS + rb"(?:\(|%s|(?:'[^']*+')*+[^\n;]*+;\s*+\Z)" % _COUNTED_TREES,
    "clustal": rb"CLUSTAL|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython) .*alignment",
    "phyloxml": rb"<(?:\?xml|!--|(?:\w+:)?phyloxml)",
    "matrix": rb"\d++[ \t]*+\n|\"?snp-dists",
}
# These would pass for tables, and be misread.
_FOREIGN = {
    "FASTQ": rb"@.*+\n[A-Za-z]++\n\+",
    "SAM": rb"@(?:HD|SQ)\t",
    "MEGA": rb"(?i:#mega\b)",
    "GenBank": rb"LOCUS {3}",
}
_PHYLIP = re.compile(rb"\d++[ \t]++\d++(?:[ \t]++[A-Za-z])*+[ \t]*+(?:\n|\Z)")
_FASTA_AFTER_TEXT = re.compile(rb"(?:.*+\n){1,10}?>.*+\n[A-Za-z0-9?.*-]++\n")
_FIRST_NAME = re.compile(rb"\s*+>(.*+)")
_LATER_RECORD = re.compile(
    rb"\n>(?P<name>.*+)"
    rb"(?:\s++(?:(?P<difference>[^\s\d>][ \t]++\d)|(?P<sequence>[^>])))?"
)
_LONGEST_HEAD = 1 << 26
_PADDED_BYTES = 1000
NO_BREAK_SPACE = "\u00a0".encode()


def _start(source: Source) -> bytes:
    """Text pasted from a web page is padded with no-break spaces."""
    is_padded = NO_BREAK_SPACE in source.head[:_PADDED_BYTES]
    return (source.head.replace(NO_BREAK_SPACE, b" ") if is_padded else source.head).lstrip()


def sure_format(source: Source) -> str | None:
    """The format, if no table could start so."""
    head = _start(source)
    for name, signature in _FOREIGN.items():
        if re.match(signature, head):
            message = f"this is {name} format, which parstools does not read; see parstools(7)"
            raise DataError(message, source.name)
    found = next((name for name, start in _SIGNATURES.items() if re.match(start, head)), None)
    return "maple" if found == "fasta" and _is_maple(source) else found


def is_vcf(source: Source) -> bool:
    return bool(re.match(_VCF, _start(source)))


def _is_maple(source: Source) -> bool:
    """Both start with a sequence. The next record that has any text tells MAPLE from FASTA."""
    if not (first := _FIRST_NAME.match(source.head)):
        return False
    has_empty_record = False
    while True:
        for record in _LATER_RECORD.finditer(source.head, first.end()):
            if record["difference"]:
                return True
            if record["sequence"] and record["name"].strip() != first[1].strip():
                return False
            has_empty_record |= not record["sequence"]
        if not look_further(source):
            # Either no sample differs from the reference, or this is FASTA that is cut short.
            return has_empty_record and first[1].strip().lower() in (b"ref", b"reference")


def likely_format(source: Source) -> str | None:
    """The format, given that the text is no matrix or list of pairs."""
    head = _start(source)
    if _PHYLIP.match(head):
        return "phylip"
    return "fasta" if _FASTA_AFTER_TEXT.match(head) else None


def nexus_has_matrix(source: Source) -> bool:
    """Whether a matrix starts before, or soon after, the first tree."""
    while True:
        if re.search(rb"(?i)\bbegin\s+(?:data|characters)\s*[;\[]", source.head):
            return True
        if re.search(rb"(?i)\bbegin\s+trees\s*[;\[]", source.head):
            return False
        if not look_further(source):
            return True


def tnt_has_matrix(source: Source) -> bool:
    return bool(re.search(rb"(?i)(?:\A|;)\s*+xr(?:e|ea|ead)?\s*+['\d]", _start(source)))


def look_further(source: Source) -> bool:
    return len(source.head) < _LONGEST_HEAD and source.extend_head()
