---
requires_ansible: ">=2.19.0"
plugin_routing:
  action:
    verdict:
      redirect: benchlab.poc.check_settings
  modules:
    verdict:
      redirect: benchlab.poc.check_settings
