import io
import socket

import pytest
from PIL import Image

from agentloop.blocking import wait_for
from agentloop.languages.html import HTML
from agentloop.render import views
from agentloop.render.boxes import boxes
from agentloop.render.canvas import Canvas
from agentloop.render.pages.blocked import blocked_in
from agentloop.render.pages.tab import TALLEST
from agentloop.render.renderer import render_reply
from agentloop.render.rendering import Additions, RenderOptions
from agentloop.scenario.generated.suite import named
from tests.compiling import has_colour, square_png

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
SMALL = RenderOptions(language=HTML, viewports=((200, 100),))
slow = pytest.mark.library


@pytest.fixture
def show(workers):
    def shown(body, **options):
        page = f"<!doctype html><style>body {{ margin: 0 }}</style>{body}"
        return wait_for(render_reply(workers, HTML.quoted(page), SMALL.model_copy(update=options)))

    return shown


def opened(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


def test_what_is_blocked_is_named_with_its_line():
    page = """<link rel="stylesheet" href="https://fonts.example/a.css"><link rel="icon" href="icon.png">
<style>/* url(old.png) */
p { background: url('./logo.png?v=2'), url(#grain), url(sky.jpg) }</style>
<script src="chart.js"></script><script type="application/ld+json">{}</script>
<a href="https://example.com" onclick="go()">漢</a><iframe></iframe>"""
    assert [each.message for each in blocked_in(page, ["logo.png"])] == [
        "Outside files are never loaded: blocked https://fonts.example/a.css (line 1).",
        "Outside files are never loaded: blocked sky.jpg (line 3).",
        "Other pages and media are never loaded: blocked <iframe> (line 5).",
        "Scripts are never run: blocked <script src=chart.js> (line 4).",
        "Scripts are never run: blocked the onclick handler (line 5).",
        "No font here has 漢",
    ]


@slow
@pytest.mark.browser
def test_a_page_runs_nothing_and_loads_only_the_scenarios_files(show, tmp_path):
    (tmp_path / "red.png").write_bytes(square_png())
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        rendering = show(
            f'<meta http-equiv="refresh" content="0;url={url}"><link rel="preconnect" href="{url}">'
            f'<link rel="stylesheet" href="{url}"><img src="my%20logo.png"><img src="{url}" alt="">'
            f'<img src="{(tmp_path / "red.png").as_uri()}" alt=""><iframe src="{url}"></iframe>'
            '<script>document.body.style.background = "red"</script>',
            files=(("my logo.png", square_png("blue")),),
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert has_colour(rendering, BLUE) and not has_colour(rendering, RED)
    assert {each.code for each in rendering.warnings} == {"external-dropped", "script-dropped"}


@slow
@pytest.mark.browser
def test_each_window_is_shown_at_full_height_up_to_the_limit(show):
    body = """<style>div { height: 250vh; background: red }
    @media (width < 150px) { div { background: blue } }</style><div></div>"""
    assert opened(show(body).png).size == (200, 250)
    assert opened(show(body, size=256).png).size == (100, 125)
    both = opened(show(body, viewports=((200, 100), (120, 200))).png)
    assert (both.getpixel((199, 249)), both.getpixel((343, 499))) == (RED, BLUE)
    endless = opened(show('<div style="height: 90000px; background: red"></div>').png)
    assert endless.getpixel((0, TALLEST - 1)) == RED and TALLEST < endless.height < TALLEST + 50


@slow
@pytest.mark.browser
def test_a_page_is_at_rest_and_an_empty_one_is_blank(show):
    style = (
        "@keyframes in { from { opacity: 0 } } @keyframes go { to { translate: 99px } } p { background: red }"
    )
    moving = show(f'<style>{style}</style><p style="animation: in 60s, go 1s infinite">Hello</p>')
    assert moving.pixels == show(f"<style>{style}</style><p>Hello</p>").pixels and not moving.blank
    assert show("<script>draw()</script>", viewports=((200, 100), (120, 200))).blank


@slow
@pytest.mark.browser
def test_a_page_leaves_nothing_for_the_next(show, workers):
    probe = """<style title="own">p { color: blue }</style><p>Text</p><a href="a">Link</a><input>
    <img src="logo.png" alt=""><table><td style="font: 20px Mine">Cell</table>
    <noscript>No script</noscript>"""
    expected = show(probe).pixels
    for earlier in (
        """<meta http-equiv="Content-Security-Policy" content="style-src 'none'">""",
        '<meta name="color-scheme" content="dark">',
        '<style title="other"></style>',
        '<body link="red">',
        '<html dir="rtl" lang="tr"><body text="red" bgcolor="black"><form name="open"><img name="write">',
        "<style>@font-face { font-family: Mine; src: url(DejaVuSans.ttf) } b { font: 9px Mine }</style><b>a",
        "<frameset>",
        "<textarea><!-- never closed",
    ):
        assert wait_for(render_reply(workers, HTML.quoted(earlier), SMALL)).png
        assert show(probe).pixels == expected, earlier
    plain = '<img src="logo.png" alt=""><a>Link</a>'
    for options in (
        {"files": (("logo.png", square_png()),)},
        {"additions": Additions(css="a { color: red }")},
    ):
        assert show(plain).pixels != show(plain, **options).pixels != show(plain).pixels


@slow
@pytest.mark.browser
def test_the_hosts_sheet_and_fonts_show_only_in_the_picture(show):
    from agentloop.render.typefaces import describe_font

    font = named("brand-type/unseen@1.0")[0].scenario.unseen.fonts[0].data
    host = Additions(css="p { background: blue url(secret.png) }", fonts=(font,))
    body = f"<style>p {{ background: red; font: 30px '{describe_font(font)[0]}' }}</style><p>HELLO</p>"
    hosted = show(body, additions=host)
    assert has_colour(hosted, BLUE) and not has_colour(hosted, RED) and not hosted.warnings
    assert hosted.pixels != show(body, additions=Additions(css=host.css)).pixels


@slow
@pytest.mark.browser
def test_views_of_a_page_are_in_the_pictures_pixels(show, workers):
    box = "position: absolute; left: 20px; top: 150px; width: 40px; height: 30px"
    page = show(f'<b id="red" style="{box}; background: red"></b><p id="white" style="color: white">Hi</p>')

    def view(job, *arguments):
        return wait_for(workers.run(job, page.compiled, SMALL, *arguments))

    assert view(boxes) == {"red": (20, 150, 40, 30)}
    assert view(views.colours, [(30, 160), (70, 160), (30, 999)], None) == ["#ff0000", "#ffffff", None]
    assert opened(view(views.zoom, Canvas(25, 155, 30, 20))).getcolors() == [(200 * 133, RED)]
    wide = Image.new("RGB", (400, 100), "black")
    wide.save(file := io.BytesIO(), "PNG")
    over = opened(view(views.overlay, file.getvalue()))
    assert (over.getpixel((100, 45)), over.getpixel((100, 55))) == ((0, 255, 0), WHITE)
