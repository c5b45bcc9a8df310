"""A report as one HTML file that needs nothing else."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from visavis.evaluation.plots import figures
from visavis.evaluation.report import Report
from visavis.tables import replacing


def write_page(report: Report, folder: Path) -> Path:
    template = Environment(autoescape=True).from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    pictures = [(caption, b64encode(png).decode()) for caption, png in figures(report)]
    path = folder / "index.html"
    with replacing(path) as file:
        file.write(template.render(title=report.title, tables=report.tables(), figures=pictures))
    return path
