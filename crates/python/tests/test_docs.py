"""The documents' code runs, and prints what they say."""

import doctest
import inspect
import re

import gestalt3d as g
import pytest
from gestalt3d import demo

NUMBER = r"\s*-?\d+\.?\d*\s*"


class Roughly(doctest.OutputChecker):
    """Passes over a model's label, and a number's last digits. Retraining changes those."""

    def check_output(self, want, got, optionflags):
        texts = [
            re.sub(r"(SceneObject\(\d+:) .*?\),", r"\1", own) for own in (want, got)
        ]
        if len({re.sub(NUMBER, "#", text) for text in texts}) > 1:
            return False
        expected, found = (list(map(float, re.findall(NUMBER, text))) for text in texts)
        return found == pytest.approx(expected, rel=0.03, abs=0.011)


@pytest.mark.parametrize("page", ["tutorial.md", "python.md"])
def test_sessions(python, root, page):
    python("-m", "gestalt3d.demo")
    text = (root / "docs" / page).read_text("utf-8").replace("```", "\n")
    session = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    result = doctest.DocTestRunner(Roughly()).run(session)
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_snippets(root, table, blob, page):
    g.write("table.pcd", table)
    g.write("bracket.ply", demo.bracket())
    names = {
        "brackets": [g.sample(demo.bracket(), 2000, seed=seed) for seed in (0, 1)],
        "housings": [blob, blob * [1, 1, 2]],
    }
    for code in re.findall(
        "```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL
    ):
        exec(code, names)


def test_every_public_name_is_documented(root):
    page = (root / "docs/python.md").read_text("utf-8")
    for name in g.__all__:
        value = getattr(g, name)
        assert value.__doc__ and not value.__doc__.startswith(f"{name}(")
        assert not inspect.isfunction(value) or name in page


def test_the_demo_replaces_nothing(python):
    g.write("bracket.ply", [[1, 2, 3]])
    assert "here already" in python("-m", "gestalt3d.demo", status=1).stderr
    assert len(g.read("bracket.ply")) == 1
