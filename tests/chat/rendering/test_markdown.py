import pytest
from django.utils.html import escape

from chat.rendering import colouring
from chat.rendering.diffs import lines_of
from chat.rendering.markdown import as_plain_text, render, settled_length
from tests.support.samples import noise

COSTLY = {
    "sparse table": noise.SPARSE_TABLE,
    "small sparse tables": ("|" + "a|" * 30 + "\n|" + "-|" * 30 + "\n" + "x\n" * 30 + "\n") * 50,
    "references": noise.REFERENCES,
    "a reference's title": f'[a]: http://example.com "{"x" * 10_000}"\n\n' + "[a] " * 3000,
    "nested lists": "- " * 60 + "the deepest words",
    "nested quotes": "> " * 120 + "the deepest words",
    "a quote that runs on": ">" * 30 + "a\n" + "a\n" * 2000,
    "a run of stars": "*" * 90_000 + "a*",
}


@pytest.mark.parametrize("text", COSTLY.values(), ids=COSTLY)
def test_a_text_that_would_cost_too_much_is_shown_whole_as_it_was_written(text):
    written = f"{text}\n\n<img src=x>"

    assert render(written) == f'<p class="verbatim">{escape(written)}</p>'
    assert as_plain_text(written) == written


def test_nothing_of_such_a_table_counts_as_settled():
    assert settled_length("Before\n\n|a|\n|-|\n|1|\n") == len("Before\n\n")
    assert settled_length(f"Before\n\n{noise.SPARSE_TABLE}") == 0


ORDINARY = {
    "<td>": ("|a|b|c|\n|-|-|-|\n" + "|1|2||\n" * 1000, 3000),
    "<strong>": ("Some words of **plain** prose, with `code` and a [link](http://example.com).\n\n" * 2000, 2000),
    "<a ": (f"[docs]: http://example.com/{'x' * 100}\n\n" + "As [docs] says, and says again.\n" * 200, 200),
    "<li>": ("".join(f"{'  ' * depth}- item\n" for depth in range(15)), 15),
}


@pytest.mark.parametrize("tag", ORDINARY)
def test_long_ordinary_markdown_is_formatted(tag):
    text, count = ORDINARY[tag]

    assert render(text).count(tag) == count


def test_the_code_blocks_of_a_message_share_one_allowance_for_colours(monkeypatch):
    monkeypatch.setattr(colouring, "MOST_TOKENS", 100)

    html = render("```python\ndef f(): pass\n```\n" * 100)

    assert 0 < html.count('<span class="hl-k">def') < 20
    assert html.count("<pre") == html.count("pass") == 100


def test_code_that_takes_too_long_goes_without_colours(monkeypatch):
    monkeypatch.setattr(colouring, "SECONDS", -1)

    assert render("```python\ndef f(): pass\n```") == render("```\ndef f(): pass\n```")


def test_minified_code_goes_without_colours_in_a_message_and_in_a_diff():
    short, long = "a<1;" * 10, "a<1;" * 1000

    assert "<span" in render(f"```js\n{short}\n```") and "<span" in lines_of(f"+{short}", "a.js")[0].html
    assert "<span" not in render(f"```js\n{long}\n```")
    assert lines_of(f"+{long}", "a.js")[0].html == escape(long)
