from checkout import import_checkout

import support.bpy_exit  # noqa: F401

import_checkout()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="one case of each test that is not slow")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        cases = {}
        for item in items:
            if not item.get_closest_marker("slow"):
                cases.setdefault((item.path, item.originalname), []).append(item)
        items[:] = [some[len(some) // 2] for some in cases.values()]
