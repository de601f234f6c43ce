"""VCF, MAPLE and masks by their definitions, a cell at a time. A cell is a string of bases."""

from collections import defaultdict

IUPAC = {"A": "A", "C": "C", "G": "G", "T": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT"}
IUPAC |= {"K": "GT", "M": "AC", "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"}
SYMBOLS = {bases: symbol for symbol, bases in IUPAC.items()}
COLUMNS = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT"


def vcf_of(samples, *records, header=""):
    """From records whose fields are separated by blanks."""
    lines = [f"{COLUMNS} {samples}".strip(), *records]
    return "##fileformat=VCFv4.2\n" + header + "\n".join(lines).replace(" ", "\t") + "\n"


def rows_of_vcf(text):
    """Each sample's symbols, and the (chromosome, position) of each site. END is ignored."""
    refs, changes, missing = {}, defaultdict(set), set()
    for line in text.splitlines():
        fields = line.split("\t")
        if line.startswith("#CHROM"):
            names = fields[9:]
        if line.startswith("#") or fields[6] not in ("PASS", "."):
            continue
        alleles = [fields[3].upper(), *fields[4].upper().split(",")]
        sites = [(fields[0], int(fields[1]) + offset) for offset in range(len(alleles[0]))]
        refs |= zip(sites, alleles[0])
        for name, cell in zip(names, fields[9:]):
            numbers = cell.split(":")[0].replace("|", "/").split("/")
            if set(numbers) == {"0"}:
                continue
            called = ["" if number == "." else alleles[int(number)] for number in numbers]
            if any(len(each) != len(sites) or not set(each) <= set(IUPAC) for each in called):
                missing.update((name, site) for site in sites)
                continue
            for offset, site in enumerate(sites):
                bases = set("".join(IUPAC[each[offset]] for each in called))
                if len(bases) == 4:
                    missing.add((name, site))
                elif bases != set(IUPAC[refs[site]]):
                    changes[name, site] |= bases

    def symbol(name, site):
        if (name, site) in changes:
            return SYMBOLS["".join(sorted(changes[name, site]))]
        return "N" if (name, site) in missing else refs[site]

    return {name: "".join(symbol(name, site) for site in refs) for name in names}, list(refs)


def maple_of(reference, rows):
    """With a line for every cell that differs."""
    lines = [">reference", reference]
    for name, row in rows.items():
        lines.append(f">{name}")
        lines += [f"{own}\t{at + 1}" for at, own in enumerate(row) if own != reference[at]]
    return "\n".join(lines) + "\n"


def rows_of_maple(text):
    _, reference, *lines = text.splitlines()
    rows = {}
    for line in lines:
        if line.startswith(">"):
            row = rows[line[1:]] = list(reference)
        else:
            symbol, position, length = [*line.split("\t"), 1][:3]
            row[int(position) - 1 : int(position) - 1 + int(length)] = symbol * int(length)
    return {name: "".join(row).upper() for name, row in rows.items()}


def rows_of(alignment):
    """What we read. The code of a symbol is its byte."""
    rows = (alignment.row(sample).astype("u1").tobytes() for sample in range(len(alignment)))
    return dict(zip(alignment.names, map(bytes.decode, rows)))
