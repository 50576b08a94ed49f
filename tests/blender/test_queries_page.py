"""The examples of docs/queries.md run, and each `print` prints its comment."""

import re

from checkout import ROOT


def test_the_queries_page_runs(capsys):
    page = (ROOT / "docs/queries.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, flags=re.S))
    exec(code, {})
    promised = re.findall(r"print\(.*\)  # (.*)$", code, flags=re.M)
    assert len(promised) > 10 and capsys.readouterr().out.splitlines() == promised
