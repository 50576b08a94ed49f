"""The examples of the reference pages run, and each `print` prints its comment."""

import re

import pytest
from checkout import ROOT


@pytest.mark.parametrize("name", ["queries", "scanning", "sets"])
def test_the_page_runs(capsys, name):
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, flags=re.S))
    exec(code, {})
    promised = re.findall(r"print\(.*\)  # (.*)$", code, flags=re.M)
    assert promised and capsys.readouterr().out.splitlines() == promised
