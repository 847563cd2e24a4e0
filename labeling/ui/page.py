"""The page's frame: the header, and one tab for each script."""

from importlib import import_module
from importlib.resources import files
from typing import cast

import gradio as gr
from starlette.requests import Request

from labeling.ui.api import add_endpoints
from labeling.ui.site import Site

_TABS = {
    "Classify": ("picker", "class-picker", "scene", "tray-result"),
    "Compare": ("picker",),
    "Label": ("class-picker", "zoom", "outbox", "grid", "auto-accept", "desk-keys"),
    "Parts": (
        "picker",
        "class-picker",
        "zoom",
        "class-view",
        "map",
        "changes",
        "scene",
        "box-editor",
    ),
    "People": (),
    "Model": (),
    "Export": (),
    "Publish": (),
}
"""Title -> the scripts that come between common.js and the tab's own."""
for _module in ("header", "trays", *map(str.lower, _TABS)):
    import_module(f"{__package__}.{_module}")  # registers its handlers

_UPLOAD_SECONDS = 24 * 3600

THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="slate",
    font=["system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
)


def asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def build_page(site: Site) -> gr.Blocks:
    with gr.Blocks(
        title="ec-fewshot",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(3600, _UPLOAD_SECONDS),
    ) as page:
        _view(site, "header", "outbox")
        if site.setup.sign_in:
            gr.LoginButton(size="sm", scale=0)
        with gr.Tabs():
            for title, scripts in _TABS.items():
                with gr.Tab(title):
                    _view(site, title.lower(), *scripts)
        add_endpoints(page, site)
    return page


def _view(site: Site, name: str, *scripts: str) -> None:
    """The script builds its own elements: Gradio's templates would run users' text as code."""

    def call(message: dict[str, object], request: gr.Request) -> object:
        return site.call(message, cast(Request, request))

    def progress(job: str) -> object:
        return site.progress(job)

    gr.HTML(
        html_template=f'<div class="ecf" id="{name}-view"></div>',
        js_on_load="\n".join(asset(f"{script}.js") for script in ("common", *scripts, name)),
        server_functions=[call, progress],
        apply_default_css=False,
    )
