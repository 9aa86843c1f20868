"""docs/install.md itself. This runs last."""

import pytest

import ways


def test_every_block_has_run(request):
    ran = {item.path for item in request.session.items}
    if ran != set(ways.HERE.glob("test_*.py")) or request.config.option.keyword:
        pytest.skip("only some of the tests were chosen")
    assert [block for block in ways.BLOCKS if block not in ways.used_blocks] == []
