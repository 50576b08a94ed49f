import os
import re
import subprocess
import sys

import bpy
import pytest
from checkout import PACKAGE, ROOT


@pytest.mark.slow
@pytest.mark.skipif(not bpy.app.module, reason="the recipe is for Blender as a module")
def test_the_recipe_prints_what_it_says_on_a_local_cluster(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/dask.md").read_text(), re.S)
    (tmp_path / "long_scan.py").write_text(code)
    (tmp_path / PACKAGE).symlink_to(ROOT, target_is_directory=True)
    variables = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "long_scan.py"],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    promised = re.findall(r"print\(.*\)  # (.*)", code)
    assert [line for line in done.stdout.splitlines() if line in promised] == promised
