"""What `ansible-doc` says of each module's options is what the module takes."""

import importlib
from pathlib import Path

import pytest
import yaml

from plugins.doc_fragments.measure import ModuleDocFragment

MODULES = sorted(path.stem for path in (Path(__file__).parents[3] / "plugins/modules").glob("*.py"))


class DeclaredError(Exception):
    pass


def essentials(options):
    return {
        name: (it.get("type", "str"), it.get("elements"), it.get("required", False), it.get("default"))
        for name, it in options.items()
    }


def declared_options(module, monkeypatch):
    def stop(argument_spec, **_more):
        raise DeclaredError(argument_spec)

    if not hasattr(module, "AnsibleModule"):
        action = importlib.import_module(module.__name__.replace(".modules.", ".action."))
        return action.ActionModule.OPTIONS
    monkeypatch.setattr(module, "AnsibleModule", stop)
    with pytest.raises(DeclaredError) as caught:
        module.main()
    return caught.value.args[0]


@pytest.mark.parametrize("name", MODULES)
def test_documented_options_are_the_real_ones(name, monkeypatch):
    module = importlib.import_module(f"plugins.modules.{name}")
    documentation = yaml.safe_load(module.DOCUMENTATION)
    assert documentation["module"] == name
    assert all("name" in task for task in yaml.safe_load(module.EXAMPLES))
    if "benchlab.poc.measure" in documentation["extends_documentation_fragment"]:
        documentation |= yaml.safe_load(ModuleDocFragment.DOCUMENTATION)
    assert essentials(documentation.get("options") or {}) == essentials(declared_options(module, monkeypatch))


@pytest.mark.parametrize("name", MODULES)
def test_the_attributes_are_true_and_an_internal_plugin_says_so(name):
    module = importlib.import_module(f"plugins.modules.{name}")
    documentation, source = yaml.safe_load(module.DOCUMENTATION), Path(module.__file__)
    fragments, action = documentation["extends_documentation_fragment"], source.parents[1] / "action" / source.name
    if action.exists():
        checks = importlib.import_module(f"plugins.action.{name}").ActionModule._supports_check_mode
    else:
        checks = "supports_check_mode=True" in source.read_text()

    assert "benchlab.poc.attributes" in fragments
    assert ("benchlab.poc.attributes.action" in fragments) == action.exists()
    assert ("benchlab.poc.attributes.internal" in fragments) == documentation["short_description"].endswith(
        "(internal)"
    )
    assert (documentation["attributes"]["check_mode"]["support"] != "none") == checks
