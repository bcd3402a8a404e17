from docx import Document


def docx_text(path):
    """The report's paragraphs and table cells, with plain spaces."""
    paragraphs = Document(path).element.body.xpath(".//w:p")
    return "\n".join("".join(p.xpath(".//w:t/text()")) for p in paragraphs).replace("\xa0", " ")


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}
