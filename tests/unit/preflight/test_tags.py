import pytest
import yaml

from plugins.plugin_utils.core.roledata import COLLECTION
from plugins.plugin_utils.lab import ROLE_NAMES
from plugins.plugin_utils.preflight.tags import ROLES, STAGES, Tags, is_own_playbook

EVERY = list(ROLE_NAMES)


@pytest.mark.parametrize(
    ("options", "stages", "roles"),
    [
        ({}, STAGES, EVERY),
        ({"only": ["provision"]}, ["provision"], EVERY),
        ({"only": ["kernel", "storage"]}, ["provision"], ["storage", "kernel"]),
        ({"only": ["benchmark", "report"]}, ["benchmark", "report"], []),
        ({"skipped": ["storage"]}, STAGES, EVERY[1:]),
        ({"skipped": ["benchmark"]}, ["provision", "report"], EVERY),
        ({"skipped": ["provision"]}, ["benchmark", "report"], []),
        ({"only": ["lab"], "inherited": ["always", "lab"]}, STAGES, EVERY),
        ({"only": ["web"], "inherited": ["always"]}, [], []),
    ],
)
def test_what_tags_select(options, stages, roles):
    tags = Tags(STAGES, **options)
    assert (tags.chosen_stages, tags.roles) == (list(stages), roles)


@pytest.mark.parametrize(
    ("stages", "options", "own", "words"),
    [
        (STAGES, {"only": ["storge"]}, True, 'Did you mean "storage"?'),
        (STAGES, {"skipped": ["drives"]}, True, 'The tag "drives" selects nothing'),
        (STAGES, {"only": ["nginx"], "skipped": ["provision"]}, True, "Together"),
        ([], {"skipped": ["storage"]}, False, "runs as a whole"),
        (["benchmark"], {"only": ["storage"]}, True, "Choose from: benchmark."),
    ],
)
def test_a_tag_that_selects_nothing_says_so(stages, options, own, words):
    (said,) = Tags(stages, **options).idle(own)
    assert words in said


def test_what_others_skip_is_no_concern():
    assert (
        Tags(STAGES, skipped=["molecule-notest", "notest"]).idle(True)
        == Tags(STAGES, skipped=["web"]).idle(False)
        == []
    )


@pytest.mark.parametrize("playbook", ["site", "provision"])
def test_every_role_is_in_the_list_of_tags(playbook):
    offer = yaml.safe_load((COLLECTION / f"playbooks/{playbook}.yml").read_text())[-1]["tasks"][0]
    assert set(offer["tags"]) == {"never", "provision", *ROLES}


def test_a_users_playbook_is_told_from_ours(tmp_path):
    typed = [
        ["benchlab.poc.site"],
        [str(COLLECTION / "site.yml")],
        [str(tmp_path / "site.yml")],
        ["benchlab.poc.site", "b.yml"],
    ]
    assert list(map(is_own_playbook, typed)) == [True, True, False, False]
