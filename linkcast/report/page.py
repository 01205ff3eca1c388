"""The report as one HTML file, with its styles and pictures inside and no scripts."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from linkcast.report import wording
from linkcast.report.contents import Contents
from linkcast.report.palette import MUTED
from linkcast.report.standings import all_models


def render_page(contents: Contents) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "base64": lambda data: b64encode(data).decode(),
        "counted": wording.counted,
        "kind": wording.kind_of,
        "protocol_label": wording.protocol_label,
    }
    models = all_models([section.standings for section in contents.datasets])
    colours = {model: contents.palette.get(model, MUTED).colour for model in models}
    return environment.get_template("page.html.jinja").render(report=contents, colours=colours)
